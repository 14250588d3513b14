"""Tokens that their shape gives away, wherever they stand."""

import re
from collections.abc import Iterator

from moot.evidence.secrets.marks import Secret
from moot.evidence.secrets.values import Look, look_of

_TOKEN = r"""(?x)(?:(?<![A-Za-z0-9_])|(?<=\\n)|(?<=\[\dm)|(?<=[\[;]\d\dm))(?:
    sk-(?=[\w-]{0,60}[0-9A-Z])(?:ant-|proj-|or-|lf-|svcacct-|admin-|(?=[A-Za-z0-9]{20}))[\w-]{16,}+
  | [sr]k_(?:live|test)_[A-Za-z0-9]{16,}+ | whsec_[A-Za-z0-9+/]{24,}+
  | gh[pousr]_[A-Za-z0-9]{30,}+ | github_pat_\w{30,}+ | gl(?:pat|rt|dt|ptt|ft|oas|cbt)-[\w-]{20,}+
  | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,}+ | ya29\.[\w-]{30,}+ | GOCSPX-[\w-]{20,}+
  | xox[abeprs]-[\w-]{10,}+ | xapp-\d-[\w-]{10,}+ | hooks\.slack\.com/services/T[\w/]{20,}+
  | (?:hf|gsk|npm|r8|sbp|shpat|dop_v1)_[A-Za-z0-9]{30,}+ | sb_secret_[\w-]{20,}+
  | (?:xai|pplx)-[A-Za-z0-9]{30,}+ | pypi-Ag[\w-]{40,}+ | SG\.[\w-]{20,30}+\.[\w-]{30,}+
  | (?:hv[sb]\.|ATATT3|ATBB|AKCp|HRKU-|SWM(?:TKN|KEY)-|dckr_[po]at_|tskey-|nvapi-|tvly-|PMAK-|glsa_
    |lin_api_|ntn_|lsv2_)(?=[\w-]{0,40}\d)[\w=-]{24,}+
  | dapi[0-9a-f]{32}\b | (?:bot)?\d{8,12}:AA[\w-]{30,}+ | discord(?:app)?\.com/api/webhooks/\d++/[\w-]{30,}+
  | AGE-SECRET-KEY-1[A-Z0-9]{40,}+ | (?<!-)eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}+
  | sntry[su]_[\w+/=]{40,}+ | sq[upa]_[0-9a-f]{40}\b | dp\.(?:st|pt|sa|ct)\.[\w.-]{40,}+ | key-[0-9a-f]{32}\b
  | (?:shp(?:ss|ca|pa)|do[or]_v1|rubygems|pul|sq0atp|sq0csp|xkeysib|nfp|pscale_(?:tkn|pw)|figd|glc
    |pcsk|rnd|NRAK|hvr|fo1|CCIPAT|bkua|ops)[_-]
    (?=[\w-]{0,40}\d[A-Za-z])(?![a-z]{3,}[_-])[\w=.-]{26,}+
  | [0-9a-f]{32}-us\d\d?\b | 1//0[\w-]{40,}+ | \w{3}\dQ~[\w~.-]{31,34}+ | \w{14}\.atlasv1\.[\w=-]{60,}+
  | dt0[a-z]\d\d\.\w{24}\.\w{64}\b
  | [MNO][A-Za-z\d]{23,25}+\.[\w-]{6}\.(?=[\w-]{0,30}\d)[\w-]{27,38}+(?![\w.])
)"""
# Trying every shape at every word is slow, so they are tried only in runs that are long enough.
_LONG_RUN = r"[\w+/=.:~-]{15,}+"
# Most vendors' tokens are a short prefix and a long generated part. Their ids are shorter, or hexadecimal.
_ANY_VENDOR = r"""(?x)(?<![\w+/.-])(?!pk[_-]|phc_)(?:[a-z]{2,10}+[_-]){1,3}+
    (?=\w{0,30}[A-Z])(?=\w{0,30}[a-z])(?P<generated>[A-Za-z0-9]{32,128}+)(?![\w+/=-]|\.\w)"""
_SAMPLE = r"(?i)x{8}|0{12}|\.\.\.|example|your[-_]"


def shaped_secrets(text: str) -> Iterator[Secret]:
    token, any_vendor = re.compile(_TOKEN, re.ASCII), re.compile(_ANY_VENDOR, re.ASCII)
    for run in re.finditer(_LONG_RUN, text, re.ASCII):
        likely = any_vendor.finditer(text, *run.span())
        generated = (match for match in likely if look_of(match["generated"]) is Look.GENERATED)
        for match in (*token.finditer(text, *run.span()), *generated):
            if not re.search(_SAMPLE, match[0][:60]):
                yield [match.span()]
