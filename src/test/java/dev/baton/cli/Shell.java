package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.Cli;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.Map;

/** Runs the command line in this JVM. */
record Shell(Map<String, String> variables) {
    Cli.Result run(String... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exit = Main.run(variables, new Terminal(new PrintWriter(out), new PrintWriter(err), false), args);
        return new Cli.Result(exit, out.toString(), err.toString());
    }

    /** The output of a command that must succeed. */
    String out(String... args) {
        Cli.Result result = run(args);
        assertThat(result.exit()).as("%s", result).isZero();
        return result.out();
    }

    /** The one line of a command that must end with this status. */
    String error(int exit, String... args) {
        Cli.Result result = run(args);
        assertThat(result.exit()).as("%s", result).isEqualTo(exit);
        assertThat(result.err().lines()).singleElement().asString().startsWith("baton: ");
        return result.err();
    }

    Shell with(String variable, String value) {
        Map<String, String> more = new HashMap<>(variables);
        more.put(variable, value);
        return new Shell(more);
    }
}
