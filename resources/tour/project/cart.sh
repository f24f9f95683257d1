# Prints the total in cents. The arguments are pairs: a price, then a quantity.
cart_total() {
  total=0
  while [ $# -ge 2 ]; do
    price=$1
    quantity=$2
    total=$((total + price))
    shift 2
  done
  echo "$total"
}
