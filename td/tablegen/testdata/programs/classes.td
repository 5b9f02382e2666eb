// Inheritance, template arguments, let, and fields that are resolved late.
class Sized<int bytes = 4> {
  int Bytes = bytes;
  int Bits = !mul(Bytes, 8);
}
class Named<string prefix, string suffix = prefix # "!"> {
  string Label = prefix # NAME # suffix;
}
class Part<int n> : Sized<!add(n, 1)>, Named<"p", suffix = "?"> {
  field bits<4> Code = n;
  code Body = [{ return "x"; }];
  Part Next = ?;
  assert !lt(n, 16), "too large: " # n;
}

def wheel : Part<1>;
def axle : Part<2> {
  let Bytes = 16;
  let Next = wheel;
}
let Bytes = 1, Code<3...2> = 0b11 in
def bolt : Part<0> {
  defvar twice = !add(Bits, Bits);
  int Pair = twice;
  int Inline = Sized<3>.Bits;
  Sized Kept = Sized<>;
}
def : Sized;
