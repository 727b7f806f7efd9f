package dev.baton.store.admin;

import dev.baton.model.Names;
import dev.baton.store.sql.Sql;
import java.util.List;
import java.util.regex.Pattern;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** What a person types to find a name. The name must have each of the words, anywhere and in any letter case. */
public record NameSearch(List<String> words) {
    /** It lets all through, also what has no name. */
    public static final NameSearch ANY = new NameSearch(List.of());

    private static final int MOST_WORDS = 20;

    /** Text that is pasted often brings spaces that do not break, or that have no width. */
    private static final Pattern SPACE = Pattern.compile("[\\s\\p{Z}\\u200B\\uFEFF]+");

    public static NameSearch of(@Nullable String text) {
        List<String> words = text == null
                ? List.of()
                : SPACE.splitAsStream(text).filter(word -> !word.isEmpty()).toList();
        if (words.size() > MOST_WORDS) {
            throw new IllegalArgumentException("search: it may have up to " + MOST_WORDS + " words");
        }
        return new NameSearch(words);
    }

    public boolean isAny() {
        return words.isEmpty();
    }

    public boolean matches(@Nullable String name) {
        return words.stream().allMatch(word -> name != null && Names.key(name).contains(Names.key(word)));
    }

    /** The server lowers both sides, since Java has other ideas about a few letters. */
    Condition in(Field<String> column) {
        return DSL.and(words.stream()
                .map(word -> DSL.condition("locate(lower({0}), lower({1})) > 0", Sql.exact(word), column))
                .toList());
    }
}
