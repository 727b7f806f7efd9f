package dev.baton.cli.taskfile;

import static java.util.Objects.requireNonNull;

import dev.baton.admin.LimitChange;
import dev.baton.admin.LimitEdits;
import dev.baton.handlers.BuiltIns;
import dev.baton.model.Draft;
import dev.baton.model.LimitRow;
import dev.baton.model.Names;
import dev.baton.model.Scope;
import dev.baton.model.TaskSet;
import dev.baton.model.UserColumn;
import dev.baton.model.Words;
import dev.baton.protocol.DraftValidator;
import dev.baton.schedule.Zones;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a task file, and checks all of it. An error is an IllegalArgumentException that names the line and the cause. */
public final class TaskFileReader {
    public static final int MAX_BYTES = 32 << 20;

    private final Instant now;

    /** The line on which each set, task and limit is declared, by its description. */
    private final Map<String, Integer> lines = new HashMap<>();

    private long rows;

    private TaskFileReader(Instant now) {
        this.now = now;
    }

    /** A set for each document of the file. */
    public static List<TaskSet> read(byte[] bytes, Instant now) {
        TaskFileReader reader = new TaskFileReader(now);
        List<TaskSet> sets = documents(text(bytes)).stream()
                .filter(document -> !document.isAbsent())
                .map(reader::set)
                .toList();
        if (sets.isEmpty()) {
            throw new IllegalArgumentException("it is empty");
        }
        return sets;
    }

    private static String text(byte[] bytes) {
        try (Reader in = new UnicodeReader(new ByteArrayInputStream(bytes))) {
            StringWriter text = new StringWriter();
            in.transferTo(text);
            return text.toString();
        } catch (CharacterCodingException e) {
            throw YamlErrors.notText(e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Value> documents(String text) {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(MAX_BYTES);
        options.setNestingDepthLimit(Value.DEEPEST + 2);
        // Value has a bound on what aliases may add up to.
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        options.setTagInspector(tag -> true);
        String attempt = text;
        for (long read = 0; ; read += text.length() + 10_000) {
            try {
                return Value.roots(new Yaml(options).composeAll(new StringReader(attempt)));
            } catch (YAMLException e) {
                String mended = read > MAX_BYTES ? null : YamlErrors.withoutStrayTab(e, attempt);
                if (mended == null) {
                    throw YamlErrors.explain(e, attempt);
                }
                attempt = mended;
            }
        }
    }

    private TaskSet set(Value document) {
        Map<String, Value> file = document.entries("the file", Keys.FILE::known);
        Value named = file.get("set");
        String name = named == null ? null : named.read(() -> Names.key(Names.checked("set", named.text("set"))));
        if (name != null) {
            declare("set '" + name + "'", requireNonNull(named));
        }
        Value tasks = file.get("tasks");
        Value limits = file.get("limits");
        // A file that was cut short must not retire all of its set.
        if ((tasks == null && limits == null) || (tasks != null && tasks.isAbsent())) {
            throw (tasks == null ? document : tasks).refusal("it has no tasks; if that is meant, write tasks: {}");
        }
        Value shared = file.get("defaults");
        Map<String, Value> defaults = shared == null ? Map.of() : shared.entries("defaults", Keys.DEFAULTS::known);
        List<Draft> drafts = new ArrayList<>();
        if (tasks != null) {
            tasks.entries("tasks", String::strip).forEach((task, value) -> drafts.add(task(task, value, defaults)));
        }
        return new TaskSet(
                name,
                drafts,
                limits == null
                        ? List.of()
                        : limits.items("limits").stream().map(this::limit).toList());
    }

    private void declare(String what, Value where) {
        Integer first = lines.putIfAbsent(what, where.line());
        if (first != null) {
            throw where.refusal(what + " is given twice; it is also on line " + first);
        }
    }

    private Draft task(String name, Value task, Map<String, Value> defaults) {
        String what = "task '" + Words.cut(name, 255) + "'";
        declare(what, task);
        Map<String, Value> own = task.entries(what, Keys.TASK::known);
        Value flow = own.remove("flow");
        Map<String, Value> keys = new LinkedHashMap<>(defaults);
        keys.putAll(own);
        Draft draft = columns(keys).with(UserColumn.NAME, name);
        if (flow != null) {
            if (own.containsKey("payload")
                    || (own.containsKey("handler")
                            && !"flow".equals(Names.keyOrNull(draft.text(UserColumn.HANDLER))))) {
                throw flow.refusal(what + ": flow stands for its handler and its payload, so it takes neither");
            }
            draft = draft.with(UserColumn.HANDLER, "flow").with(UserColumn.PAYLOAD, FlowMembers.payload(flow));
            keys.put("payload", flow);
        }
        if (draft.get(UserColumn.HANDLER) == null) {
            throw task.refusal(what + " has no handler");
        }
        Draft checked = checked(what, draft, task, keys);
        rows += checked.shards();
        if (rows > TaskSet.MOST_ROWS) {
            throw task.refusal("the file is over the limit of 100,000 tasks, counting each shard");
        }
        return checked;
    }

    private static Draft columns(Map<String, Value> keys) {
        Value zone = keys.get("zone");
        Supplier<ZoneId> itsZone = () ->
                zone == null || zone.isAbsent() ? Zones.parse(null) : zone.read(() -> Zones.parse(zone.text("zone")));
        Draft draft = Draft.EMPTY;
        for (UserColumn column : Keys.TASK_COLUMNS) {
            Value value = keys.get(column.sqlName());
            if (value != null && !value.isAbsent()) {
                draft = draft.with(column, ColumnValues.read(column, value, itsZone));
            }
        }
        return draft;
    }

    /** An error starts with the name of the column that is wrong, which leads to its line. */
    private Draft checked(String what, Draft draft, Value task, Map<String, Value> keys) {
        try {
            Draft checked = DraftValidator.checked(draft, now);
            BuiltIns.checkPayload(checked);
            return checked;
        } catch (IllegalArgumentException e) {
            String why = String.valueOf(e.getMessage());
            throw keys.getOrDefault(why.split("[: ]", 2)[0], task).refusal(what + ": " + why);
        }
    }

    private LimitRow limit(Value limit) {
        Map<String, Value> keys = limit.entries("a limit", Keys.LIMIT::known);
        keys.values().removeIf(Value::isAbsent);
        String queue = text(keys, "queue");
        if (queue == null) {
            throw limit.refusal("a limit needs a queue");
        }
        LimitChange change = LimitChange.NOTHING;
        for (LimitChange.Value column : LimitChange.Value.values()) {
            Value value = keys.get(Words.of(column));
            LimitChange before = change;
            change = value == null ? change : value.read(() -> before.with(column, value.text(Words.of(column))));
        }
        LimitChange all = change;
        LimitRow row = limit.read(() -> LimitEdits.check(queue, text(keys, "queue_key"), all));
        Scope scope = row.scope();
        declare("the limit of " + LimitEdits.describe(scope.queue(), scope.key()), limit);
        Value paused = keys.get("paused");
        boolean pauses = paused != null && paused.read(() -> Words.flag("paused", paused.text("paused")));
        // Only one key's limit means something when it sets nothing: it frees that key from the limit on each key.
        if (!pauses && row.setsNothing() && !LimitEdits.isOneKey(row)) {
            throw limit.refusal("a limit needs a concurrency, a rate or ordered: true");
        }
        return row.withPaused(pauses);
    }

    private static @Nullable String text(Map<String, Value> keys, String key) {
        Value value = keys.get(key);
        return value == null ? null : value.text(key);
    }
}
