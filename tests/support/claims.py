"""What `planrun show` says of each task, without the time that starting it takes."""

from planrun.plan.parse import parse
from planrun.service.editor.plan_view import claims_for


def claims(project, root=None):
    path = (root or project.root) / "PLAN.md"
    return claims_for(parse(path.read_text()), path)


def claims_in_a_clone(project):
    clone = project.scratch / "clone"
    project.git("clone", "-q", ".", clone)
    return claims(project, clone)
