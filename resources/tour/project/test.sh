# Run with: sh test.sh
. ./cart.sh
failed=0

check() {
  if [ "$2" = "$3" ]; then
    echo "ok    $1"
  else
    echo "FAIL  $1: expected $2, got $3"
    failed=1
  fi
}

check "an empty cart" 0 "$(cart_total)"
check "one tea" 350 "$(cart_total 350 1)"
check "three teas and two buns" 1450 "$(cart_total 350 3 200 2)"

[ "$failed" = 0 ] && echo "All tests passed."
