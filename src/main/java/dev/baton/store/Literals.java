package dev.baton.store;

import dev.baton.model.Words;
import java.sql.PreparedStatement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Table;
import org.jspecify.annotations.Nullable;

/**
 * SQL text in the making, for statements with thousands of values. Numbers, times and Baton's own words are written in
 * place, which is several times cheaper than binding them; all other text is bound.
 */
final class Literals {
    private final StringBuilder text = new StringBuilder();
    private final List<String> bound = new ArrayList<>();
    private long boundLength;

    Literals sql(String fragment) {
        text.append(fragment);
        return this;
    }

    Literals name(org.jooq.Named named) {
        text.append('`').append(named.getName()).append('`');
        return this;
    }

    Literals value(@Nullable Object value) {
        if (value instanceof String string) {
            text.append('?');
            bound.add(string);
            boundLength += string.length();
        } else if (value instanceof Instant instant) {
            text.append('\'').append(UtcBinding.text(instant)).append('\'');
        } else if (value instanceof Enum<?> constant) {
            text.append('\'').append(Words.of(constant)).append('\'');
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            text.append(value);
        } else {
            throw new IllegalArgumentException("no SQL for a " + value.getClass());
        }
        return this;
    }

    /** Writes values with commas between them. */
    Literals values(Iterable<? extends @Nullable Object> values) {
        String separator = "";
        for (Object value : values) {
            sql(separator).value(value);
            separator = ",";
        }
        return this;
    }

    long length() {
        return text.length() + boundLength;
    }

    void execute(DSLContext sql) {
        sql.connection(connection -> {
            try (PreparedStatement statement = connection.prepareStatement(text.toString())) {
                for (int i = 0; i < bound.size(); i++) {
                    statement.setString(i + 1, bound.get(i));
                }
                statement.executeUpdate();
            }
        });
    }

    /** Inserts rows in as few statements as stay well within the server's packet size. */
    static <T> void insert(
            DSLContext sql,
            Table<?> table,
            List<Field<?>> columns,
            List<T> rows,
            Function<T, List<? extends @Nullable Object>> values,
            String suffix) {
        Iterator<T> rest = rows.iterator();
        while (rest.hasNext()) {
            Literals insert = new Literals().sql("insert into ").name(table);
            for (int i = 0; i < columns.size(); i++) {
                insert.sql(i == 0 ? " (" : ",").name(columns.get(i));
            }
            insert.sql(") values (").values(values.apply(rest.next()));
            while (rest.hasNext() && insert.length() < 500_000) {
                insert.sql("),(").values(values.apply(rest.next()));
            }
            insert.sql(") ").sql(suffix).execute(sql);
        }
    }
}
