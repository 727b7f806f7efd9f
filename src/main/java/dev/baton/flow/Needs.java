package dev.baton.flow;

import dev.baton.model.Words;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The column {@code needs}, parsed.
 *
 * @param names of members or signals
 * @param batches the starts of names: {@code resize/} for the need {@code resize/*}
 */
public record Needs(List<String> names, List<String> batches) {
    public static final Needs NONE = new Needs(List.of(), List.of());

    /** A name may have spaces within it, so they separate nothing. */
    private static final Pattern SEPARATOR = Pattern.compile("[,;，\\r\\n]");

    private static final int LONGEST_NAME = 255;

    /** Throws an IllegalArgumentException that says what is wrong. */
    public static Needs parse(@Nullable String text) {
        if (text == null || text.isBlank()) {
            return NONE;
        }
        if (text.getBytes(StandardCharsets.UTF_8).length > FlowLimits.NEEDS_BYTES) {
            throw wrong("they are over the limit of 64,000 bytes; a batch such as resize/* can stand for many names");
        }
        if (text.strip().matches("(?s)\\[\\s*[\"'].*]")) {
            throw wrong("write the names with commas between them, and with no brackets or quotes");
        }
        List<String> needs = SEPARATOR
                .splitAsStream(text)
                .map(String::strip)
                .filter(need -> !need.isEmpty())
                .distinct()
                .toList();
        if (needs.size() > FlowLimits.NEEDS) {
            throw wrong(
                    needs.size() + " names are over the limit of 1,000; a batch such as resize/* can stand for many");
        }
        List<String> names = new ArrayList<>();
        List<String> batches = new ArrayList<>();
        for (String need : needs) {
            int star = need.indexOf('*');
            String name = star < 0 ? need : need.substring(0, star);
            if (star >= 0 && star < need.length() - 1) {
                throw wrong("'" + Words.cut(need, 80) + "' has a star that is not at its end, as it is in resize/*");
            }
            if (name.codePointCount(0, name.length()) > LONGEST_NAME) {
                throw wrong("'" + Words.cut(need, 80) + "' is longer than a name can be, which is 255 characters");
            }
            (star < 0 ? names : batches).add(name);
        }
        if (batches.size() > FlowLimits.BATCHES) {
            throw wrong(batches.size() + " batches are over the limit of 20");
        }
        return new Needs(List.copyOf(names), List.copyOf(batches));
    }

    /** No needs where {@link #parse} would throw. */
    public static Needs ifValid(@Nullable String text) {
        try {
            return parse(text);
        } catch (IllegalArgumentException invalid) {
            return NONE;
        }
    }

    /** All that some rows need between them, such as the shards of one name. A text that is not valid adds nothing. */
    public static Needs ofAll(List<String> texts) {
        List<Needs> each = texts.stream().distinct().map(Needs::ifValid).toList();
        return each.size() == 1
                ? each.get(0)
                : new Needs(
                        each.stream()
                                .flatMap(needs -> needs.names.stream())
                                .distinct()
                                .toList(),
                        each.stream()
                                .flatMap(needs -> needs.batches.stream())
                                .distinct()
                                .toList());
    }

    private static IllegalArgumentException wrong(String why) {
        return new IllegalArgumentException("needs: " + why);
    }

    public int size() {
        return names.size() + batches.size();
    }
}
