echo "$GREETING"; cat
