package tablegen_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tblgen/tblgen/td/tablegen"
)

// A back end that lists the instructions of a small target.
func Example() {
	records, err := tablegen.Parse("toy.td", `
		def ins;
		def GPR;
		def imm8;

		class Instruction<bits<4> opcode, dag operands> {
		  bits<4> Opcode = opcode;
		  dag Operands = operands;
		  string Mnemonic = !tolower(NAME);
		}

		multiclass Binary<bits<3> operation> {
		  def rr : Instruction<{operation, 0}, (ins GPR:$a, GPR:$b)>;
		  def ri : Instruction<{operation, 1}, (ins GPR:$a, imm8:$b)>;
		}

		defm ADD : Binary<2>;
	`, tablegen.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range records.DerivedFrom("Instruction") {
		fmt.Printf("%s %#x", r.Field("Mnemonic").Text(), r.Field("Opcode").Int())
		operands := r.Field("Operands")
		for i, operand := range operands.List() {
			fmt.Printf(" %s=%s", operands.ArgName(i), operand.Def().Name())
		}
		fmt.Println(" from", r.Positions())
	}
	// Output:
	// addri 0x5 a=GPR b=imm8 from [toy.td:14:9 toy.td:17:14]
	// addrr 0x4 a=GPR b=GPR from [toy.td:13:9 toy.td:17:14]
}

func ExampleRecords_WriteText() {
	records, err := tablegen.Parse("square.td", `
		class Square<int n> { int Value = !mul(n, n); }
		def Nine : Square<3>;
	`, tablegen.Options{})
	if err == nil {
		err = records.WriteText(os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// ------------- Classes -----------------
	// class Square<int Square:n = ?> {
	//   int Value = !mul(Square:n, Square:n);
	// }
	// ------------- Defs -----------------
	// def Nine {	// Square
	//   int Value = 9;
	// }
}
