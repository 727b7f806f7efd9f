package dev.baton.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs other programs, and never waits for one without a limit. */
final class Programs {
    private Programs() {}

    static Cli.Result run(ProcessBuilder program, Duration limit) {
        try {
            Path out = Files.createTempFile("baton-out", null);
            Path err = Files.createTempFile("baton-err", null);
            try {
                Process process = program.redirectOutput(out.toFile())
                        .redirectError(err.toFile())
                        .start();
                process.getOutputStream().close();
                if (!exits(process, limit)) {
                    kill(process);
                    throw new AssertionError(program.command() + " ran over " + limit + ":\n" + Files.readString(err));
                }
                return new Cli.Result(process.exitValue(), Files.readString(out), Files.readString(err));
            } finally {
                Files.delete(out);
                Files.delete(err);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the output. Its limit leaves time to download a server. */
    static String require(List<String> command) {
        Cli.Result result = run(new ProcessBuilder(command), Duration.ofMinutes(10));
        if (result.exit() != 0) {
            throw new IllegalStateException(String.join(" ", command) + " failed:\n" + result.err());
        }
        return result.out();
    }

    static boolean exits(Process process, Duration limit) {
        try {
            return process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** Ends the process and all that it started. */
    static void kill(Process process) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }
}
