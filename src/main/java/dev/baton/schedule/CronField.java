package dev.baton.schedule;

import java.time.Month;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * One field of a cron expression, and its lists, ranges and steps. Text comes in upper case.
 *
 * @param names of the values from {@code min} on
 */
record CronField(String label, int min, int max, List<String> names) {
    private static final List<String> DAYS =
            List.of("SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY");

    static final CronField SECOND = new CronField("second", 0, 59, List.of());
    static final CronField MINUTE = new CronField("minute", 0, 59, List.of());
    static final CronField HOUR = new CronField("hour", 0, 23, List.of());
    static final CronField DAY = new CronField("day of month", 1, 31, List.of());
    static final CronField MONTH = new CronField(
            "month", 1, 12, Arrays.stream(Month.values()).map(Month::name).toList());
    static final CronField WEEKDAY = new CronField("weekday", 0, 7, DAYS);
    static final CronField QUARTZ_WEEKDAY = new CronField("weekday", 1, 7, DAYS);
    static final CronField YEAR = new CronField("year", 1970, 2199, List.of());

    /** The values of a comma-separated list. */
    BitSet values(String list, Dialect dialect) {
        BitSet values = new BitSet();
        for (String item : list.split(",", -1)) {
            add(item, dialect, values);
        }
        return values;
    }

    private void add(String item, Dialect dialect, BitSet values) {
        int slash = item.indexOf('/');
        String range = slash < 0 ? item : item.substring(0, slash);
        int step = slash < 0 ? 1 : step(item, item.substring(slash + 1), dialect);
        int dash = range.indexOf('-');
        boolean springWeek = dialect == Dialect.SPRING && equals(WEEKDAY);
        int first;
        int last = max;
        if (range.equals("*") || (slash == 0 && dialect == Dialect.QUARTZ)) {
            first = springWeek ? 1 : min;
        } else if (dash <= 0) {
            first = value(range);
            if (springWeek && range.startsWith("SUN")) {
                first = 7;
            }
            if (slash < 0) {
                last = first;
            }
        } else {
            String end = range.substring(dash + 1);
            first = value(range.substring(0, dash));
            last = value(end);
            if (springWeek && first == 7) {
                first = 0;
            }
            if (equals(WEEKDAY) && end.startsWith("SUN") && (first > 0 || springWeek)) {
                last = 7;
            }
        }
        int span = max - min + 1;
        if (last < first) {
            if (dialect != Dialect.QUARTZ || equals(YEAR)) {
                throw error(item, "runs backwards: put the lower value first, or write two ranges with a comma");
            }
            last += span;
        }
        for (int value = first; value <= last; value += step) {
            values.set(min + (value - min) % span);
        }
    }

    private int step(String item, String text, Dialect dialect) {
        int step = number(text);
        if (step < 1) {
            throw error(item, "needs a step from 1 to " + max);
        }
        // Spring takes such a step, and expressions like */60 are common there.
        if (step > max && dialect != Dialect.SPRING) {
            throw error(item, "has a step above " + max + ", the field's maximum: for a longer interval use @every");
        }
        return step;
    }

    /** One number, or a name of three letters or more. */
    int value(String text) {
        for (int i = 0; i < names.size() && text.length() >= 3; i++) {
            if (names.get(i).startsWith(text)) {
                return min + i;
            }
        }
        int value = number(text);
        if (value < min || value > max) {
            String named =
                    names.isEmpty() ? "" : " or a name such as " + names.get(1).substring(0, 3);
            throw error(text, "is not a number from " + min + " to " + max + named);
        }
        return value;
    }

    /** The number, or -1 if the text is anything else. */
    static int number(String text) {
        boolean digits = !text.isEmpty() && text.length() < 9 && text.chars().allMatch(c -> c >= '0' && c <= '9');
        return digits ? Integer.parseInt(text) : -1;
    }

    IllegalArgumentException error(String text, String fault) {
        return new IllegalArgumentException(label + " " + Typed.quote(text) + " " + fault);
    }
}
