package eapr.runner.slice;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Label;

/** What one instruction of the test source does to the operand stack, counted in slots. */
final class Instruction {
    /** For each opcode from {@code NOP} on, the slots that it pops and pushes. An operand may add to them. */
    private static final String[] SLOTS = String.join(" ",
            "00 01 01 01 01 01 01 01 01 02 02 01 01 01 02 02 01 01 00 00 00", // constants
            "01 02 01 02 01 -- -- -- -- -- -- -- -- -- -- -- -- -- -- -- -- -- -- -- --", // loads
            "21 22 21 22 21 21 21 21", // array loads
            "10 20 10 20 10 -- -- -- -- -- -- -- -- -- -- -- -- -- -- -- -- -- -- -- --", // stores
            "30 40 30 40 30 30 30 30", // array stores
            "10 20 10 20 30 20 30 40 20", // pop, dup and swap
            "21 42 21 42 21 42 21 42 21 42 21 42 21 42 21 42 21 42 21 42 11 22 11 22", // arithmetic
            "21 32 21 32 21 32 21 42 21 42 21 42 00", // shifts, logic and iinc
            "12 11 12 21 21 22 11 12 12 21 22 21 11 11 11", // conversions
            "41 21 21 41 41 10 10 10 10 10 10 20 20 20 20 20 20 20 20", // comparisons
            "00 01 00 10 10 10 20 10 20 10 00", // jumps and returns
            "00 00 10 10 10 10 00 10 00", // fields and calls
            "01 11 11 11 10 11 11 10 10 -- 01 10 10").split(" ");

    final Code code;
    final int opcode;
    final int line;
    final List<Label> targets = new ArrayList<>(0);
    final List<Instruction> controllers = new ArrayList<>(0);
    int pops;
    int pushes;
    int variable;
    boolean opensHandler;
    /** For a call: the method's name, or {@code new} and the class's. */
    String callee;
    /** For a call that has run: its number among those. */
    int site = -1;

    Instruction(Code code, int opcode, int line) {
        this.code = code;
        this.opcode = opcode;
        this.line = line;
        pops = SLOTS[opcode].charAt(0) - '0';
        pushes = SLOTS[opcode].charAt(1) - '0';
    }

    boolean isReturn() {
        return opcode >= IRETURN && opcode <= RETURN;
    }

    boolean fallsThrough() {
        return !(isReturn() || opcode == GOTO || opcode == RET || opcode == ATHROW || opcode == TABLESWITCH || opcode == LOOKUPSWITCH);
    }

    /** For an instruction that only rearranges the stack: the popped slots that it pushes, with 0 the deepest. */
    String shuffle() {
        return opcode < DUP || opcode > SWAP ? null : new String[] {"00", "101", "2012", "0101", "12012", "230123", "10"}[opcode - DUP];
    }
}
