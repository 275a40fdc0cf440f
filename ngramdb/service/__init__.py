"""The HTTP service and its page.

A request passes `gate` (who may ask), then `shortcut` (one plain prediction) or `routes` (all the rest).
Both call `engine`, which predicts on the event loop and hands slow work to a `lane`, a process of its own.
"""
