package dev.baton.docs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Compiles a block as the body of a method of {@link Preamble}, and runs it. */
final class JavaExample {
    /** These never return, or would act outside the test. */
    private static final Pattern NOT_TO_RUN = Pattern.compile("\\.(awaitStop\\(\\)|webhook\\(|allow\\()");

    private static final String IMPORTS =
            Stream.of("dev.baton", "dev.baton.spring", "java.net", "java.time", "java.util")
                            .map(name -> "import " + name + ".*; ")
                            .collect(joining())
                    + "import java.sql.Connection; import java.sql.PreparedStatement; import javax.sql.DataSource; "
                    + "import static org.junit.jupiter.api.Assertions.*; ";

    private JavaExample() {}

    static void check(Block block, Stage stage, Path directory) throws Exception {
        String imports =
                block.text().lines().filter(line -> line.startsWith("import ")).collect(joining(" "));
        String body = block.text().replaceAll("(?m)^import .*", "");
        // On the lines that it has in its page, so that javac's and the stack's line numbers are the page's.
        Path source = Files.writeString(
                directory.resolve("Example.java"),
                IMPORTS + imports + "public class Example extends dev.baton.docs.Preamble {"
                        + " protected void example() throws Exception {" + "\n".repeat(block.line()) + body + "\n}}");
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int exit = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        errors,
                        errors,
                        "-proc:none",
                        "-encoding",
                        "UTF-8",
                        "-cp",
                        System.getProperty("java.class.path"),
                        source.toString());
        assertThat(exit)
                .as("%s", errors.toString(StandardCharsets.UTF_8).replace(directory + File.separator, ""))
                .isZero();
        if (!block.has("checked only") && !NOT_TO_RUN.matcher(body).find()) {
            run(stage, directory);
        }
    }

    private static void run(Stage stage, Path directory) throws Exception {
        try (URLClassLoader loader =
                        new URLClassLoader(new URL[] {directory.toUri().toURL()}, Preamble.class.getClassLoader());
                Connection connection = stage.db().dataSource().getConnection()) {
            Preamble example = loader.loadClass("Example")
                    .asSubclass(Preamble.class)
                    .getConstructor()
                    .newInstance();
            example.dataSource = stage.db().dataSource();
            example.baton = stage.node();
            example.connection = connection;
            connection.setAutoCommit(false);
            example.example();
            connection.commit();
        }
    }
}
