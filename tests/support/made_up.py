"""Made-up secrets. They are put together here, so that no scanner takes this file for a leak."""

GITHUB_TOKEN = "ghp" + "_" + "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"
ANTHROPIC_KEY = "sk-" + "ant-api03-" + "Zy9Xw8Vu7Ts6Rq5Po4Nm3Lk2Ji1"
AWS_KEY = "AKIA" + "Q7W3E9R5T1Y8U2I6"
KEY_BODY = "MIIEowIBAAKCAQEAmadeup0madeup1madeup2madeup3"
PRIVATE_KEY = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{KEY_BODY}\n-----END RSA PRIVATE KEY-----\n"
PASSWORD = "correct-horse-battery"
"""No pattern knows it, so it is a secret only by the name that it stands under."""
