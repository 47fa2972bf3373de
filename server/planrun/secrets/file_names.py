"""The files that hold secrets by convention."""

import re

_SECRET = re.compile(
    r"(^|/)(\.env([._-][^/]*)?|[^/]+\.env|id_(rsa|dsa|ecdsa|ed25519)|credentials\.json"
    r"|\.(netrc|pgpass|pypirc|htpasswd|git-credentials)|\.aws/credentials"
    r"|[^/]+\.(key|p12|pfx|jks|tfstate(\.backup)?))$"
)
_EXAMPLE = re.compile(r"(^|[/._-])(examples?|sample|template|tmpl|dist|defaults|schema)(\.\w+)?$")
_CODE = (".js", ".ts", ".py", ".sh", ".md")


def is_secret_by_name(path: str) -> bool:
    return bool(_SECRET.search(path)) and not _EXAMPLE.search(path) and not path.endswith(_CODE)
