class SubtargetFeature<string n, string f, string v, list<SubtargetFeature> i = []> {
  string Name = n;
  string FieldName = f;
  string Value = v;
  list<SubtargetFeature> Implies = i;
}
class Predicate<string c> { string CondString = c; }
class AssemblerPredicate<dag d> { dag AssemblerCondDag = d; }
class HwMode<list<Predicate> p> { list<Predicate> Predicates = p; }
def all_of;
def any_of;
def not;

def All : SubtargetFeature<"all", "IsAll", "true">;
def Fast : SubtargetFeature<"fast", "HasFast", "true">;
def Slow : SubtargetFeature<"slow-shift", "SlowShift", "true">;
def NoDivider : SubtargetFeature<"no-div", "HasDivider", "false">;
def Wide : SubtargetFeature<"64bit", "IsWide", "true">;
def V1 : SubtargetFeature<"v1", "VectorLevel", "V1">;
def V2 : SubtargetFeature<"v2.0", "VectorLevel", "V2", [V1]>;
def V3 : SubtargetFeature<"v3", "VectorLevel", "V3", [V2]>;
foreach n = [10, 20, 30] in
  def : SubtargetFeature<"version" # n, "Version", !cast<string>(n)>;
def : SubtargetFeature<"left", "Family", "Left">;
def : SubtargetFeature<"right", "Family", "Right">;

def CannotJump : Predicate<"!Subtarget->canJump()">, AssemblerPredicate<(all_of (not (any_of All, V2)))>;
def IsWide : Predicate<"Subtarget->isWide()">;
def WideMode : HwMode<[IsWide]>;
