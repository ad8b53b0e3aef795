"""What the column formats accept as a word and as a role."""

import re

MISSING_WORD = "[WORD]"
ROLE_CHARACTER = r"[^\s\x00-\x1f()*|]"
ROLE = re.compile(rf"(?![_-]\Z){ROLE_CHARACTER}+")
# The labels that show a file to hold semantic roles. Once a format is known, any `ROLE` is read.
PROPBANK_ROLE = r"(?:[CR]-)?(?:V|A(?:RG|rg)?(?:\d|M-[A-Z]+))"
