# Every shell script in the project must parse.
for script in *.sh; do
  sh -n "$script" || exit 1
done
