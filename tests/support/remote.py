"""A local remote for a project, and a colleague who has cloned it."""


class Remote:
    """It refuses a forced push, and notes each it takes. `git` works in a colleague's clone."""

    def __init__(self, project, plan):
        self._project, self.path = project, project.scratch / "remote.git"
        project.commit({"PLAN.md": plan}, "Add the plan")
        project.git("clone", "-q", "--bare", ".", self.path)
        project.git("-C", self.path, "config", "receive.denyNonFastForwards", "true")
        project.git("remote", "add", "origin", self.path)
        project.git("push", "-q", "-u", "origin", "main")
        project.git("clone", "-q", self.path, "../colleague")
        hook = self.path / "hooks/post-receive"
        hook.write_text(f'#!/bin/sh\ncut -d" " -f3 >> "{project.out}/pushes"\n')
        hook.chmod(0o755)

    def git(self, *arguments):
        return self._project.git("-C", "../colleague", *arguments)

    def commit(self, branch, name, text):
        self.git("fetch", "-q")
        self.git("switch", "-q", "--detach", f"origin/{branch}")
        (self._project.scratch / "colleague" / name).write_text(text)
        self.git("add", name)
        self._push(branch, f"Write {name}")

    def squash(self, branch):
        self.git("fetch", "-q")
        self.git("switch", "-q", "--detach", "origin/main")
        self.git("merge", "-q", "--squash", f"origin/{branch}")
        self._push("main", "Plan (#1)")

    def _push(self, branch, message):
        self.git("commit", "-q", "-m", message)
        self.git("push", "-q", "origin", f"HEAD:{branch}")

    def files(self, branch):
        names = self._project.git("-C", self.path, "ls-tree", "--name-only", branch).split()
        return sorted(set(names) - {"PLAN.md", "README.md"})
