"""The command line. It parses arguments and draws views; `service` decides everything."""
