"""The language server. It turns the service's views into LSP, and decides nothing about runs.

No git call, SQLite call or wait for a lock runs on the event loop:

- The loop keeps the open files, parses them, answers what needs only their text, and sends.
- One worker thread owns the `Backend`. Its jobs run in order and should be short.
- Whatever may wait for long, such as a command, gets a thread and a run handle of its own.
"""
