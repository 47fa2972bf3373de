"""The user's keys, and the sockets through which a program outside would act for a command.

`.npmrc`, `.netrc` and their like are not here, since installs from a private index need them.
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

_IN_HOME = """
    .ssh .gnupg .aws .azure .kube .docker .oci .password-store .git-credentials .pypirc .pgpass
    .vault-token .s3cfg .boto .terraform.d/credentials.tfrc.json .gem/credentials .fly .wrangler
    .1password .colima .orbstack .lima .mozilla .thunderbird .local/share/keyrings
    .cache/huggingface/token .cache/huggingface/stored_tokens .cache/git/credential
    .git-credential-cache Library/Cookies
"""
_IN_CONFIG = """
    gh glab-cli hub gcloud doctl op rclone sops git/credentials github-copilot containers/auth.json
    google-chrome chromium
"""
_MOVED_BY = """
    GNUPGHOME KUBECONFIG DOCKER_CONFIG GH_CONFIG_DIR CLOUDSDK_CONFIG AZURE_CONFIG_DIR
    AWS_SHARED_CREDENTIALS_FILE PASSWORD_STORE_DIR
"""
DOCKER_SOCKET = Path("/var/run/docker.sock")
_SYSTEM_SOCKETS = """
    /run/docker /run/containerd /run/podman /run/dbus /run/systemd/private /run/libvirt
    /run/snapd.socket /run/screen /run/WSL
"""
_NAME_A_SOCKET = """
    SSH_AUTH_SOCK DOCKER_HOST CONTAINER_HOST DBUS_SESSION_BUS_ADDRESS TMUX NVIM
    VSCODE_IPC_HOOK VSCODE_IPC_HOOK_CLI VSCODE_GIT_IPC_HANDLE
"""


def credentials(home: Path, env: Mapping[str, str]) -> Iterator[Path]:
    config = Path(env.get("XDG_CONFIG_HOME") or home / ".config")
    yield from (home / name for name in _IN_HOME.split())
    yield from (config / name for name in _IN_CONFIG.split())
    moved = (part for name in _MOVED_BY.split() for part in env.get(name, "").split(os.pathsep))
    # One that names the home folder, or a folder above it, would hide everything.
    yield from (Path(p) for p in moved if os.path.isabs(p) and not home.is_relative_to(p))


def runtime_folder(env: Mapping[str, str]) -> Path:
    """It has the sockets of D-Bus, systemd, rootless Docker, keyrings and editors."""
    return Path(env.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}")


def sockets(env: Mapping[str, str]) -> Iterator[Path]:
    yield from (DOCKER_SOCKET, *map(Path, _SYSTEM_SOCKETS.split()), *named_sockets(env).values())


def named_sockets(env: Mapping[str, str]) -> dict[str, Path]:
    """By variable. A value may be an address such as `unix:path=/run/bus,guid=1`."""
    values = {name: env.get(name, "").partition(",")[0] for name in _NAME_A_SOCKET.split()}
    paths = {n: v.removeprefix("unix://").removeprefix("unix:path=") for n, v in values.items()}
    return {name: Path(path) for name, path in paths.items() if os.path.isabs(path)}
