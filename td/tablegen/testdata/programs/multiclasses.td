// Multiclasses, loops, conditions and sets.
deftype Widths = list<int>;
class Op<string text, int width> {
  string Text = text;
  int Width = width;
  bit Memory = false;
}
class Fast;

multiclass Forms<string text, int width> {
  def r : Op<text, width>;
  if !gt(width, 8) then {
    let Memory = true in def m : Op<text # " []", width>;
  } else
    def short_ # NAME : Op<text, 0>;
}
multiclass Family<string text, Widths widths = [8, 16]> {
  foreach w = widths in
    defm "" # w : Forms<text # w, w>;
}
multiclass WithWide<string text> : Family<text, []> {
  defm Wide : Forms<text, 64>, Fast;
}

defset list<Op> Ops = {
  defm ADD : Family<"add">;
  defm SUB : WithWide<"sub">;
}
foreach i = {1, 3...2} in
  def R # i { list<string> Texts = !foreach(o, Ops[0...i], o.Text); }
