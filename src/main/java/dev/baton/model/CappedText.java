package dev.baton.model;

/** Collects text of any length in bounded memory, keeping its head and its tail. */
public final class CappedText {
    /** The most characters that a run's output takes, with the note on what was left out. */
    public static final int LIMIT = 64 * 1024;

    private static final int HALF = LIMIT / 2 - 64;

    private final StringBuilder text = new StringBuilder();
    private long dropped;

    public synchronized void append(CharSequence more) {
        text.append(more);
        if (text.length() > 4 * LIMIT) {
            dropMiddle();
        }
    }

    public synchronized boolean isEmpty() {
        return text.isEmpty();
    }

    private void dropMiddle() {
        int end = text.length() - HALF;
        dropped += end - HALF;
        text.delete(HALF, end);
    }

    @Override
    public synchronized String toString() {
        if (dropped == 0 && text.length() <= LIMIT) {
            return text.toString();
        }
        dropMiddle();
        return text.substring(0, HALF) + "\n[... " + dropped + " characters left out ...]\n" + text.substring(HALF);
    }
}
