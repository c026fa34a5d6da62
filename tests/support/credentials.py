"""Credentials that look real. They are put together here so that none stands in the repository."""

import random
import string

ALNUM = string.ascii_letters + string.digits


def noise(length, alphabet=ALNUM, seed=0):
    return "".join(random.Random(f"{length}/{seed}").choices(alphabet, k=length))


def private_key():
    edge = "-----{} RSA PRIVATE KEY-----"
    return "\n".join([edge.format("BEGIN"), *(noise(64, seed=n) for n in range(4)), "Qk9=", edge.format("END")])


GITHUB_TOKEN = "ghp_" + noise(36)
TOKENS = {
    "AWS access key": "AKIA" + noise(16, string.ascii_uppercase),
    "AWS secret key": "aws_secret_access_key = " + noise(40),
    "Azure storage key": f"AccountKey={noise(86)}==",
    "GitHub token": GITHUB_TOKEN,
    "GitLab token": "glpat-" + noise(20),
    "Google API key": "AIza" + noise(35),
    "Google OAuth client secret": "GOCSPX-" + noise(28),
    "Slack token": f"xoxb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}",
    "Slack webhook": f"https://hooks.slack.com/services/T{noise(8)}/B{noise(10)}/{noise(24)}",
    "Stripe live key": "sk_live_" + noise(24),
    "OpenAI key": "sk-proj-" + noise(120),
    "Anthropic key": "sk-ant-api03-" + noise(95),
    "Hugging Face token": "hf_" + noise(34),
    "npm token": "npm_" + noise(36),
    "PyPI token": "pypi-AgE" + noise(150),
    "SendGrid key": f"SG.{noise(22)}.{noise(43)}",
    "Shopify token": "shpat_" + noise(32, "0123456789abcdef"),
    "DigitalOcean token": "dop_v1_" + noise(64, "0123456789abcdef"),
    "private key": private_key(),
}
