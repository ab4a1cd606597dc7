"""Prints Metal source one token a line, with no comments and each declared name numbered."""

import re
import sys

source = re.sub(r"//.*", "", sys.stdin.read())
declared = set(re.findall(r"\b(?!return\b|else\b)\w+ [*&]?(\w+)(?= =| \[\[| \{|[;,()\[])", source))
types = re.compile(r"(packed_)?(u?int|long|half|b?float)\d?")
numbers = {}
for token in re.findall(r"\.?\w+|\S", source):
    is_name = token in declared and not types.fullmatch(token)
    print(f"name{numbers.setdefault(token, len(numbers))}" if is_name else token)
