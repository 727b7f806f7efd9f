package dev.baton.node.flows;

import dev.baton.model.QualifiedName;
import dev.baton.model.WaitRow;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One task's waits as they are stored, and as a judgment wants them. */
final class WaitList {
    private final long taskId;
    private final Map<Long, WaitRow> stored = new LinkedHashMap<>();
    private final Map<Long, WaitRow> wanted = new LinkedHashMap<>();

    WaitList(long taskId, List<WaitRow> rows) {
        this.taskId = taskId;
        rows.forEach(row -> stored.put(row.topic(), row));
    }

    List<WaitRow.Await> awaits() {
        return stored.values().stream()
                .map(WaitRow::await)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    /** The task is to be judged again when one of these names has a result, and at that time at the latest. */
    void want(String flow, List<String> names, WaitRow.@Nullable Await await, Instant checkAt) {
        for (String name : names) {
            long topic = new QualifiedName(flow, name).topic();
            wanted.put(topic, new WaitRow(taskId, topic, checkAt, await));
        }
    }

    /** A new wait is due at once, since its result may have committed after this transaction looked for it. */
    void addChanges(List<WaitRow> toSave, List<WaitRow> toDelete, Instant now) {
        stored.values().stream().filter(row -> !wanted.containsKey(row.topic())).forEach(toDelete::add);
        for (WaitRow row : wanted.values()) {
            WaitRow before = stored.get(row.topic());
            if (before == null || !Objects.equals(before.await(), row.await())) {
                toSave.add(row.checkedAt(now));
            } else if (!before.checkAt().isAfter(now) || before.checkAt().isAfter(row.checkAt())) {
                toSave.add(row);
            }
        }
    }
}
