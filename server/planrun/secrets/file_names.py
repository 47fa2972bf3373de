"""The files that hold secrets by convention."""

import re

_SECRET = re.compile(
    r"(^|/)(\.env([._-][^/]*)?|[^/]+\.env|id_(rsa|dsa|ecdsa|ed25519)|\.dev\.vars"
    r"|\.(netrc|pgpass|pypirc|htpasswd|git-credentials)|\.aws/credentials|\.kube/config"
    r"|[^/]+\.(key|p12|pfx|jks|tfstate(\.backup)?))$"
)
_EXAMPLE = re.compile(r"(^|[/._-])(examples?|sample|template|tmpl|dist|defaults|schema)(\.\w+)?$")
_PUBLIC = (".js", ".mjs", ".cjs", ".ts", ".py", ".sh", ".md", ".pub.key")


def is_secret_by_name(path: str) -> bool:
    return bool(_SECRET.search(path)) and not _EXAMPLE.search(path) and not path.endswith(_PUBLIC)
