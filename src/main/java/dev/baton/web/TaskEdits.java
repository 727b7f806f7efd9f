package dev.baton.web;

import static dev.baton.web.RequestRefusedException.onRefusal;

import dev.baton.admin.Admin;
import dev.baton.admin.Commands;
import dev.baton.admin.Edits;
import dev.baton.admin.NoSuchTaskException;
import dev.baton.admin.Preview;
import dev.baton.handlers.BuiltIns;
import dev.baton.model.CommandRow.Action;
import dev.baton.model.Draft;
import dev.baton.model.UserColumn;
import dev.baton.protocol.BackfillRange;
import dev.baton.protocol.CommandRules;
import dev.baton.protocol.JobDigest;
import dev.baton.schedule.Instants;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Adds, edits, removes and backfills tasks, for the forms and the API alike. */
record TaskEdits(Admin admin) {
    /**
     * Checks all that saving would, except whether the name is free.
     *
     * @param edited null for a new task
     */
    Preview preview(@Nullable EditedTask edited, TaskChange change) {
        Draft stored = edited == null ? Draft.EMPTY : edited.draft();
        Draft task = stored.with(checked(stored, change));
        // The shard that was opened may be one of those that a lower number removes.
        Edits.check(task.with(UserColumn.SHARD, 0));
        Preview preview = Preview.of(task, admin);
        boolean staysFailed = edited != null
                && CommandRules.hasFailed(edited.row())
                && JobDigest.matches(edited.row().state().review(), task.definition(Instant.now()));
        return staysFailed
                ? new Preview(preview.zone(), List.of(), "It has failed, and this edit does not run it again.")
                : preview;
    }

    private Draft checked(Draft stored, TaskChange change) {
        Draft changes = change.draft(stored);
        Draft task = stored.with(changes);
        if (task.get(UserColumn.HANDLER) == null) {
            throw new IllegalArgumentException("handler: say what runs the task, such as shell or log");
        }
        if (changes.columns().contains(UserColumn.HANDLER) || changes.columns().contains(UserColumn.PAYLOAD)) {
            BuiltIns.checkPayload(task);
        }
        String calendar = changes.text(UserColumn.CALENDAR);
        if (calendar != null && admin.calendars().find(calendar) == null) {
            throw new IllegalArgumentException("calendar: there is none named '" + calendar + "'");
        }
        return changes;
    }

    /** Returns its id. It never replaces a task. */
    long add(TaskChange change) {
        Draft task = checked(Draft.EMPTY, change);
        return onRefusal(409, () -> admin.edits().add(task));
    }

    /** Returns the id of its first shard. */
    long edit(EditedTask task, TaskChange change) {
        Draft changes = checked(task.draft(), change);
        int shard = task.row().definition().shard();
        return onRefusal(
                409,
                () -> admin.edits()
                        .edit(
                                changes.columns().contains(UserColumn.SHARDS) ? task.byName() : task.whole(),
                                changes,
                                locked -> {
                                    if (locked.shard() == shard) {
                                        refuseConflicts(change.conflicts(locked));
                                    }
                                }));
    }

    static void refuseConflicts(List<UserColumn> columns) {
        if (!columns.isEmpty()) {
            throw new RequestRefusedException(
                    409,
                    "somebody else has changed "
                            + columns.stream().map(UserColumn::sqlName).collect(Collectors.joining(", "))
                            + " since you loaded the task, so nothing was saved");
        }
    }

    /** Returns how many rows it had. */
    int remove(EditedTask task) {
        int rows = admin.edits().remove(task.whole());
        if (rows == 0) {
            throw new NoSuchTaskException(task.whole());
        }
        return rows;
    }

    /** From the parameters {@code from} and {@code to}, in the task's zone. */
    BackfillRange range(RequestParams params, ZoneId zone) {
        return admin.commands().rangeMeant(time(params, "from", zone), time(params, "to", zone), zone);
    }

    private static String time(RequestParams params, String name, ZoneId zone) {
        String text = params.text(name);
        if (text == null) {
            throw new IllegalArgumentException(name + ": give a date, or a date and time");
        }
        try {
            Instants.parse(text, zone);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
        }
        return text;
    }

    /** Returns the command's id. */
    long backfill(EditedTask task, BackfillRange range) {
        return onRefusal(409, () -> admin.commands().submitBackfill(task.whole(), range));
    }

    /** Refuses a command that is no backfill of this task. */
    static Commands.Report backfillOf(EditedTask task, Commands.Report command) {
        boolean its = command.taskId() != null
                ? command.taskId() == task.row().id()
                : task.name().equals(command.task());
        if (!its || command.until() == null) {
            throw new RequestRefusedException(404, "command " + command.id() + " is no backfill of this task");
        }
        return command;
    }

    /** On all shards. Returns the id of the new command. Once the backfill is over, that would hit an ordinary run. */
    long cancelBackfill(EditedTask task, Commands.Report backfill) {
        if (backfillOf(task, backfill).done() || backfill.failed()) {
            throw new RequestRefusedException(409, "that backfill has ended already");
        }
        return admin.commands().submitFor(task.whole(), Action.CANCEL, null);
    }
}
