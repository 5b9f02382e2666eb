// Every kind of value that JSON has, and names that sort among its own keys.
class Unused;
class Encoded {
  bits<2> Register;
  int Unknown;
  field int Copy = Unknown;
  field int Sum = !add(Unknown, 1);
  field bits<4> Word = {Register, !cast<bits<2>>(Sum){0}, 1};
}
def op;
def encoded : Encoded {
  dag Tree = (op:$name "text":$a, $b, [1, 2], (op op));
  string Escapes = "tab\t line\n quote\" slash\\ é <&>";
}
def " first";
def "!last";
def "!j";
