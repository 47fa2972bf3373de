"""A Gradle build, with its subprojects."""

from planrun.config.projects.build_wrappers import program_for
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project

_SETTINGS = ("settings.gradle.kts", "settings.gradle")
_BUILDS = ("build.gradle.kts", "build.gradle")
_LINTERS = {
    "checkstyle": "checkstyleMain",
    "spotless": "spotlessCheck",
    "ktlint": "ktlintCheck",
    "detekt": "detekt",
}


def find(folder: Folder) -> Project | None:
    if not (file := folder.has(*_BUILDS, *_SETTINGS)):
        return None
    is_inside = any(parent.has(*_SETTINGS, "pom.xml") for parent in folder.parents())
    is_build_logic = folder.path.endswith(("buildSrc", "build-logic"))
    if is_build_logic or (is_inside and not folder.has(*_SETTINGS)):
        return None
    # A daemon would outlive the check, with the environment of its first one.
    gradle = f"{program_for(folder, 'gradlew', 'gradle')} --no-daemon"
    text = folder.text(file)
    # Kotlin Multiplatform has a test task for each target, and none that is called `test`.
    task = "allTests" if "multiplatform" in text.lower() else "test"
    checks = [folder.step(f"{gradle} {task}", file)]
    tasks = (task for plugin, task in _LINTERS.items() if plugin in text)
    checks += (folder.step(f"{gradle} {task}", file, optional=True) for task in tasks)
    return Project(folder.path, (), tuple(checks), (), "java")
