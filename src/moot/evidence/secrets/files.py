"""Files whose name says that they hold credentials."""

import re

_SECRET_FILE = r"""(?xi)(?:\A|/)(?:
    \.env(?:[._~-][^/]*)? | [^/]+\.env | \.envrc | \.dev\.vars | [._]netrc | \.pgpass | \.npmrc | \.pypirc
  | \.git-credentials | \.htpasswd | \.my\.cnf | \.s3cfg | \.vault-token
  | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]*)?(?:\.(?:bak|old))? | \.secrets
  | \.?credentials(?:\.(?:json|ya?ml|toml|ini|csv))? | secrets?(?:\.\w+)?\.(?:json|ya?ml|toml|ini)
  | client_secret[^/]*\.json | service[-_]?account[^/]*\.json | kubeconfig | \.kube/config
  | \.docker/config\.json | \.git/config
  | [^/]*\.(?:key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars(?:\.json)?|tfstate(?:\.backup)?)
)\Z"""
_TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".dist")


def is_secret_file(name: str) -> bool:
    name = name.replace("\\", "/")
    return not name.lower().endswith(_TEMPLATE_ENDINGS) and bool(re.search(_SECRET_FILE, name))
