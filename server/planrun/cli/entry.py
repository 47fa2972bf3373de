"""The `planrun` program."""

from planrun.loading import lasting_imports


def main() -> None:
    with lasting_imports():
        from planrun.cli.app import run_app

    run_app()
