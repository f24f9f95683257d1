# Returns the total in cents. The arguments are pairs: a price, then a quantity.
function Get-CartTotal {
  $total = 0
  for ($i = 0; $i + 1 -lt $args.Count; $i += 2) {
    $price = $args[$i]
    $quantity = $args[$i + 1]
    $total += $price
  }
  $total
}
