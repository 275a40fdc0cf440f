"""The HTTP service and its page.

A request is parsed by `protocol` and admitted by `gate`. Then `shortcut` answers one plain prediction, and
`routes` all the rest. Both call `engine`, which predicts on the event loop and hands slow work to a `lane`.
"""
