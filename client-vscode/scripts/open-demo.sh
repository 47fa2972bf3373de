#!/bin/sh
# Opens the demo plan in VS Code with the extension. `make editor` runs this from the repository's
# root. The profile is a scratch one, so the user's own settings and extensions stay as they are.
set -eu

fail() {
  echo "$*" >&2
  exit 1
}

vsix=$PWD/dist/planrun.vsix
planrun=$PWD/.venv/bin/planrun
{ [ -f "$vsix" ] && [ -x "$planrun" ]; } || fail "Run \`make editor\` at the repository's root."

editor=
for name in code codium code-insiders code-server; do
  found=$(command -v "$name") || continue
  # In a remote window's terminal, `code` only talks to that window, and takes no profile.
  case $found in */remote-cli/*) continue ;; esac
  editor=$found
  break
done
[ -n "$editor" ] || fail "No editor was found: none of code, codium, code-insiders or code-server \
is on PATH. Install VS Code and its \`code\` command, or install $vsix in the editor that you have. \
\`make demo\` runs the same plan in the terminal."

# Short and without spaces: VS Code keeps a socket in it, and code-server splits its arguments.
scratch=$(mktemp -d /tmp/planrun-editor.XXXXXX)
demo=$scratch/greeter
"$planrun" demo --no-run "$demo"
cp "$vsix" "$scratch/planrun.vsix"
mkdir -p "$scratch/data/User"
cat >"$scratch/data/User/settings.json" <<'JSON'
{
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "telemetry.telemetryLevel": "off",
  "chat.disableAIFeatures": true
}
JSON
export PATH="$PWD/.venv/bin:$PATH"
set -- --user-data-dir "$scratch/data" --extensions-dir "$scratch/extensions"

if [ "$name" != code-server ]; then
  "$editor" "$@" --install-extension "$scratch/planrun.vsix"
  echo "Click \"Run plan\" above the title. Remove $scratch when you are done."
  exec "$editor" "$@" --disable-workspace-trust --new-window "$demo" "$demo/PLAN.md"
fi

# conda's launcher looks for its files beside the name that it was called by, and needs its own Node.
editor=$("$PWD/.venv/bin/python" -c 'import os, sys; print(os.path.realpath(sys.argv[1]))' "$editor")
if [ -x "${editor%/*}/node" ]; then
  mkdir "$scratch/bin"
  ln -s "${editor%/*}/node" "$scratch/bin/node"
  PATH=$scratch/bin:$PATH
fi
# Keeps a login shell from replacing PATH.
export VSCODE_CLI=1
# The demo needs no marketplace, and code-server would otherwise call one.
export EXTENSIONS_GALLERY='{}'

# The editor has a terminal, and other users of this machine can reach loopback too.
password=$("$PWD/.venv/bin/python" -c 'import secrets; print(secrets.token_hex(8))')
printf 'auth: password\npassword: "%s"\n' "$password" >"$scratch/config.yaml"
unset PASSWORD HASHED_PASSWORD PORT VSCODE_IPC_HOOK_CLI
set -- "$@" --config "$scratch/config.yaml"
"$editor" "$@" --install-extension "$scratch/planrun.vsix"
"$editor" "$@" --bind-addr 127.0.0.1:0 --disable-workspace-trust --disable-telemetry \
  --disable-update-check --disable-proxy --disable-getting-started-override "$demo" 2>&1 |
  while IFS= read -r line; do
    printf '%s\n' "$line" >>"$scratch/code-server.log"
    case $line in *"listening on http://"*)
      echo "Open ${line##*listening on } and give the password $password."
      echo "There, open PLAN.md and click \"Run plan\". Ctrl-C stops the editor."
      ;;
    esac
  done
fail "code-server has stopped. Its output is in $scratch/code-server.log."
