"""`init`: writes a project's first settings file."""

import os
from pathlib import Path

from planrun.config.layers import PROJECT_FILE, load_settings
from planrun.config.offers.find import offered_checks
from planrun.config.settings import Settings
from planrun.errors import PlanrunError
from planrun.runtime.agents.selection import default_agent
from planrun.runtime.settings_files import create_project_file
from planrun.secrets.scanner import Scanner
from planrun.service.plans.lint import project_root
from planrun.service.setup.commands_in_use import commands_in_use


def init_project(cwd: Path) -> Path:
    """Gives the file's path."""
    root = project_root(cwd / PROJECT_FILE)
    path = root / PROJECT_FILE
    if path.exists():
        raise PlanrunError(f"{path} exists already. Edit it, or remove it and try again.")
    agent = default_agent(load_settings(root))
    detected = [step.command for step in commands_in_use(root, Settings()).checks]
    # A rule file may be the user's own and ignored, while this one is made to be committed.
    scanner = Scanner(os.environ, ())
    offers = [
        offer
        for offer in offered_checks(root)
        if offer.command not in detected and scanner.mask(offer.command) == offer.command
    ]
    create_project_file(path, agent.name if agent else None, detected, offers)
    return path
