// Each operator, first with unresolved operands and then folded.
class Node;
def plus : Node;
def minus : Node;

class Numbers<int a, bits<4> b> {
  list<int> Arithmetic = [!add(a, b, 1), !sub(a, 9), !mul(a, a), !div(a, -2), !logtwo(a)];
  list<int> Logic = [!and(a, b), !or(a, 8), !xor(a, -1), !not(a), !shl(a, 2), !sra(-64, a), !srl(-1, a)];
  list<bit> Order = [!eq(a, b), !ne(a, 5), !lt(a, 6), !le(a, 4), !gt(a, b), !ge(a, 5)];
  bits<6> Slices = {b{0...1}, ?, b{3}, 0b10};
  string Sign = !cond(!lt(a, 0): "-", !eq(a, 0): "0", true: !if(b{0}, "odd", "even"));
}
class Strings<string s> {
  list<string> Made = [!strconcat(s, "\t\""), !toupper(s), !tolower(s), !subst("l", "L", s), !substr(s, 1, 2), !repr([s])];
  list<int> Asked = [!size(s), !empty(s), !find(s, "u"), !match(s, "^P.*s$"), !exists<Node>(s), !initialized(s)];
  Node Found = !cast<Node>(!tolower(s));
}
class Lists<list<int> l> {
  list<list<int>> Made = [!tail(l), !listconcat(l, [0]), !listremove(l, [1]), !listsplat(!head(l), 2), !range(l), !range(9, !head(l), -3)];
  list<int> Flat = !listflatten([l, l[2, 0]]);
  list<int> Odd = !filter(x, l, !and(x, 1));
  int Sum = !foldl(0, l, sum, x, !add(sum, x));
  string Joined = !interleave(l, ", ");
  list<Node> Nodes = !instances<Node>("us$");
}
class Dags<dag d> {
  list<dag> Made = [!con(d, (plus 3)), !setdagop(d, minus), !setdagopname(d, "top"), !setdagarg(d, "x", 7), !setdagname(d, 1, "y")];
  dag Built = !dag(!getdagop(d), [1, ?], ["a", "b"]);
  dag Mapped = !foreach(x, (plus !getdagop(d):$a, (plus minus)), !subst(plus, minus, x));
  list<string> Names = [!getdagname(d, 0), !getdagopname(d)];
  int First = !getdagarg<int>(d, "x");
  bit IsNode = !isa<Node>(!getdagop(d));
}

def numbers : Numbers<5, 3>;
def strings : Strings<"Plus">;
def lists : Lists<[3, 1, 4]>;
def dags : Dags<(plus:$root 1:$x, (plus $z))>;
