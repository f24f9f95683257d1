# Run with: powershell -ExecutionPolicy Bypass -File test.ps1
. "$PSScriptRoot/cart.ps1"
$failed = $false

function Test-Total($name, $expected, $actual) {
  if ($expected -eq $actual) {
    "ok    $name"
  } else {
    "FAIL  ${name}: expected $expected, got $actual"
    $script:failed = $true
  }
}

Test-Total 'an empty cart' 0 (Get-CartTotal)
Test-Total 'one tea' 350 (Get-CartTotal 350 1)
Test-Total 'three teas and two buns' 1450 (Get-CartTotal 350 3 200 2)

if ($failed) { exit 1 }
'All tests passed.'
