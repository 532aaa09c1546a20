# shellcheck shell=bash
# A quick sample: 20 correct programs, on one node and two, and each kind of planted fault once.
#
# ranks: 0
# needs: !sanitizer
# timeout: 400
"$(dirname "$0")/run" --correct 20 --planted 15 --seed 70 && echo passed
