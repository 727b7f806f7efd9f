package dev.baton.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.CommandLines;
import dev.baton.testing.Cli;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives the command line those lines of a block that call it. No shell is involved, and other lines are passed over. */
final class ShellExample {
    private static final Pattern CALL =
            Pattern.compile("(?:\\$ )?(?:\\w+=\\S* +)*(?:baton|java -jar target/baton\\.jar) (.*)");
    private static final Pattern WORD = Pattern.compile("(?:'[^']*'|\"[^\"]*\"|[^\\s'\"])+");
    private static final Pattern QUOTED = Pattern.compile("'([^']*)'|\"([^\"]*)\"");
    private static final Pattern END = Pattern.compile("[#|&;<>].*|2>.*");
    private static final Set<String> ENDLESS = Set.of("node", "dashboard");
    /** These never end, or reach for another database, a file or the standard input. */
    private static final Pattern NOT_TO_RUN = Pattern.compile("--(watch|url|user|password|[a-z]+-file)(=.*)?");

    private ShellExample() {}

    static void check(Block block, Stage stage) {
        List<String> lines = block.text().replace("\\\n", " ").lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            Matcher call = CALL.matcher(lines.get(i));
            if (!call.matches()) {
                continue;
            }
            List<String> args = words(call.group(1));
            CommandLines.parse(args);
            if (block.has("checked only")
                    || ENDLESS.contains(args.get(0))
                    || args.stream().anyMatch(NOT_TO_RUN.asMatchPredicate())) {
                continue;
            }
            Cli.Result result = CommandLines.run(Cli.environment(stage.db()), args);
            assertThat(result.exit()).as("%s: %s", call.group(), result.err()).isZero();
            // Only this command's output depends on nothing but its arguments.
            if (block.language().equals("console") && args.get(0).equals("next") && args.contains("--after")) {
                assertThat(result.out().lines())
                        .containsExactlyElementsOf(lines.stream()
                                .skip(i + 1L)
                                .takeWhile(line -> !line.startsWith("$"))
                                .toList());
            }
            stage.settle();
        }
    }

    private static List<String> words(String line) {
        return WORD.matcher(line)
                .results()
                .map(MatchResult::group)
                .takeWhile(word -> !END.matcher(word).matches())
                .map(word -> QUOTED.matcher(word).replaceAll("$1$2"))
                .toList();
    }
}
