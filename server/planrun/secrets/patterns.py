"""What a secret looks like, by detect-secrets' rules and a few of our own.

Only its patterns are used. Its checks of a token against the provider would send that token out.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

STRONG_WORD = (
    r"(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|private|secret)[_-]?key)(?![a-z])"
)
"""Ends the name of a variable, option or field that holds a secret."""
SECRET_WORD = rf"(?:{STRONG_WORD}|(?<![a-z])(?:credentials?|pass|pwd|pat|auth|key)(?![a-z]))"
"""Also the words that have other meanings."""

_UNMISTAKABLE = {
    "AWSKeyDetector": "an AWS key",
    "AzureStorageKeyDetector": "an Azure key",
    "GitHubTokenDetector": "a GitHub token",
    "GitLabTokenDetector": "a GitLab token",
    "MailchimpDetector": "a Mailchimp key",
    "PypiTokenDetector": "a PyPI token",
    "SendGridDetector": "a SendGrid key",
    "SlackDetector": "a Slack token",
    "SquareOAuthDetector": "a Square secret",
    "StripeDetector": "a Stripe key",
}
_LIKELY = (
    "BasicAuthDetector",
    "DiscordBotTokenDetector",
    "JwtTokenDetector",
    "TelegramBotTokenDetector",
    "TwilioKeyDetector",
)
"""These also match hashes, and the made-up values of honest tests and compose files."""
_OWN = {
    "an Anthropic key": r"sk-ant-[\w-]{20,}",
    "an OpenAI key": r"sk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|\w{20}T3BlbkFJ\w{20})",
    "a GitHub token": r"github_pat_\w{22,}",
    "a Google key": r"AIza[\w-]{35}",
    "a Google secret": r"GOCSPX-[\w-]{28}",
    "a Stripe secret": r"whsec_[A-Za-z0-9]{24,}",
    "a private key": r"LS0tLS1CRUdJTi[\w+/]{0,16}(?:UFJJVkFUR|BSSVZBVEU|QUklWQVRF)[\w+/]{40,}",
    "a Hugging Face token": r"hf_[A-Za-z0-9]{34}",
    "an npm token": r"npm_[A-Za-z0-9]{36}|_authToken=[0-9a-f-]{36}",
}
"""Newer formats, and two whose patterns there take minutes on a minified file.

The private key is one in base64, as kubeconfigs have it.
"""
# Code that parses keys has the header too, but not on a line of its own or with a key after it.
_KEY_BODY = r"(?:-*[ \t\r]*(?:\n|\Z)|-*(?:\\[rn]|\s)*(?=[\w+/]{20}))(?:[\w\s+/=:,\\]|-(?!-))*"
_LITERAL = r"""["']?((?=[^\s"']{0,64}\d)(?=[^\s"']{0,64}[a-z])\w[\w+/=.~!@#%^*-]{6,}[\w=])"""
_NAMED_VALUES = (
    rf"""{STRONG_WORD}["']?[ \t]*[=:][ \t]*{_LITERAL}""",
    rf"""{SECRET_WORD}["']?(?:[ \t]*[=:][ \t]*| is )(?=(?:[^\s\d]{{0,32}}\d){{3}}){_LITERAL}""",
    rf"(?:--[\w-]{{0,20}}{SECRET_WORD}|bearer|authorization: \w+) {_LITERAL}",
    r"""(?:-u|--user) ["']?[a-z][\w.@-]*:([^\s"'$]{6,})""",
    r"""(?:sshpass -p ?|mysql\w* [^\n]{0,200}?(?-i: -p))["']?([^\s"'$]{4,})""",
    r"://:([^\s@/$]+)@",
    r"(?<![\w-])(?:sk|rk)[-_](?=[\w-]{0,64}\d)[\w-]{20,}",
    r"(?<![a-z])(?:gh[pousr]_|glpat-|xox[abposr]-)[\w-]{10,}",
)
_REST_OF_A_TOKEN = re.compile(r"[\w-]*")


class Rule(NamedTuple):
    kind: str | None
    """What it finds, in words. None if it is often wrong, and so is good only for masking."""
    pattern: re.Pattern[str]


class Match(NamedTuple):
    kind: str | None
    start: int
    end: int


def matches(text: str, *, only_unmistakable: bool) -> Iterator[Match]:
    for kind, pattern in _rules():
        for found in pattern.finditer(text) if kind or not only_unmistakable else ():
            if kind and _is_part_of_a_word(text, found):
                continue
            is_a_value = not kind and pattern.groups == 1
            start, end = found.span(is_a_value)
            # Providers lengthen their tokens, and a pattern may stop short of the end.
            rest = None if is_a_value else _REST_OF_A_TOKEN.match(text, end)
            yield Match(kind, start, rest.end() if rest and "KEY" not in found[0] else end)


def _is_part_of_a_word(text: str, found: re.Match[str]) -> bool:
    """As the `sk-` of `task-admin-panel` is. A written-out line break, `\\n`, ends a word."""
    before = text[max(found.start() - 2, 0) : found.start()]
    return found[0][0].isalnum() and before[-1:].isalnum() and before[:-1] != "\\"


@cache
def _rules() -> list[Rule]:
    # Imported late: it takes longer to load than most commands take to run.
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    plugins: dict[str, Any] = get_mapping_from_secret_type_to_class()
    theirs = {
        plugin.__name__: list(plugin().denylist)
        for plugin in plugins.values()
        if issubclass(plugin, RegexBasedDetector)
    }
    headers = "|".join(pattern.pattern for pattern in theirs["PrivateKeyDetector"])
    return [
        Rule("a private key", re.compile(f"(?:{headers}|BEGIN ENCRYPTED PRIVATE KEY){_KEY_BODY}")),
        *(Rule(kind, each) for name, kind in _UNMISTAKABLE.items() for each in theirs[name]),
        *(Rule(kind, re.compile(pattern)) for kind, pattern in _OWN.items()),
        *(Rule(None, each) for name in _LIKELY for each in theirs[name]),
        *(Rule(None, re.compile(pattern, re.IGNORECASE)) for pattern in _NAMED_VALUES),
    ]
