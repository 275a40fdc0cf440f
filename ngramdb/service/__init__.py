"""The HTTP service and its page.

`server` runs the processes, and `middleware` admits each request. Then `fast_path` answers one plain
prediction, and `routes` all the rest. Both call `engine`, which predicts on the event loop and hands slow
work to a `worker` process.
"""
