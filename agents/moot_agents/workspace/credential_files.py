"""Which files exist to hold credentials. Only the secret scan may read them."""

import re

_SETTINGS = r"(?:json|ya?ml|toml|ini|cfg|conf|properties|xml|txt|csv)"
_ANYTHING_IN = (r"\.env[^/]*", r"\.(?:ssh|gnupg|aws|kube|secrets|password-store)", r"\.config/(?:gcloud|gh|rclone|op)")
_FILES = (
    r"[^/]*\.(?:env|pem|key|p8|p12|pfx|pkcs12|ppk|jks|keystore|keytab|kdbx|ovpn|kubeconfig|secret|publishsettings)",
    r"[^/]*\.env\.(?:local|dev|development|test|staging|prod|production)",
    r"[^/]*\.(?:tfvars|tfstate)(?:\.json|\.backup)?",
    r"(?:id|ssh_host)_(?:rsa|dsa|ecdsa|ed25519)[\w-]*",
    r"[._]?(?:netrc|pgpass|git-credentials|npmrc|pypirc|htpasswd|s3cfg|dockercfg|vault-token|authinfo|kubeconfig)",
    r"\.(?:my\.cnf|mylogin\.cnf|boto|terraformrc|dev\.vars|pg_service\.conf|vault[_-]pass\w*(?:\.txt)?|\w+_history)",
    r"pgpass\.conf|rclone\.conf|kubeconfig\.ya?ml|credentials\.tfrc\.json",
    r"\.docker/config\.json|\.m2/settings(?:-security)?\.xml|\.gradle/gradle\.properties|\.(?:codex|composer)/auth\.json",
    r"\.azure/(?:accesstokens|msal_token_cache|service_principal_entries)\.json|\.?huggingface/token",
    rf"\.?(?:credentials|secrets?|passwords)(?:\.\w+)?\.{_SETTINGS}|\.?credentials|\.secrets?",
    r"(?:client_secret[^/]*|[^/]*[_-]credentials|service[_-]?account(?:[_-]?key)?|[^/]*firebase-adminsdk[^/]*)\.json",
    r"[^/]*_(?:accesskeys|credentials)\.csv",
    # As Docker and Kubernetes keep them: the whole file is the value.
    r"secrets/[^/.]+(?:\.txt)?",
)
_COPY = r"(?:\.(?:bak|backup|old|orig|save)|~)?"
_FOLDER = re.compile(rf"(?i)(?:^|/)(?:{'|'.join(_ANYTHING_IN)})(?:/|$)")
_FILE = re.compile(rf"(?i)(?:^|/)(?:{'|'.join(_FILES)}){_COPY}$")
_PRIVATE_KEY = re.compile(r"\s*(?:-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File-)")


def holds_credentials(path: str, *, is_folder: bool = False) -> bool:
    """Goes by the path, which has forward slashes. A folder called `credentials` is more likely code."""
    path = path.casefold()  # As a disk that ignores case does: to it, "ß" is "ss".
    return bool(_FOLDER.search(path) or (not is_folder and _FILE.search(path)))


def is_private_key(text: str) -> bool:
    """A key's file may have any name."""
    return bool(_PRIVATE_KEY.match(text))
