package dag

// The points that LLVM gives the parts of a source.
const (
	pointsOperation = 3
	pointsValue     = 2 // a constant's being one number
	pointsCondition = 1 // however many a node has
)

// complexity scores a source, or an operation within one.
func complexity(n *Node) int {
	points := pointsOperation
	switch n.Kind {
	case Complex:
		return points + n.symbol.complexity
	case Int:
		points += pointsValue
	case Intrinsic: // its number is an operand
		points += pointsOperation + pointsValue
	}
	if n.predicated() {
		points += pointsCondition
	}
	for _, kid := range n.Kids {
		switch operation := kid.Kind == Op || kid.Kind == Intrinsic; {
		case operation && kid.Type().Name == "OtherVT": // a block, say, is free
		case operation, kid.Kind == Complex:
			points += complexity(kid)
		case kid.Kind == Int:
			points += pointsOperation + pointsValue
		case kid.splat():
			points += pointsOperation + pointsCondition
		case kid.predicated():
			points += pointsCondition
		}
	}
	return points
}
