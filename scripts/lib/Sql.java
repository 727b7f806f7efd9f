import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Scanner;
import java.util.StringJoiner;

/**
 * The scripts' SQL client, so that they need no mysql program and can use any JDBC URL. It reads a statement a line,
 * and answers each with its rows, tab-separated, and then an empty line.
 */
class Sql {
    public static void main(String[] args) {
        try (Connection connection = DriverManager.getConnection(
                        System.getenv("BATON_URL"), System.getenv("BATON_USER"), System.getenv("BATON_PASSWORD"));
                Statement statement = connection.createStatement()) {
            Scanner input = new Scanner(System.in);
            while (input.hasNextLine()) {
                String sql = input.nextLine();
                if (!sql.isBlank() && statement.execute(sql)) {
                    print(statement.getResultSet());
                }
                System.out.println();
            }
        } catch (SQLException e) {
            System.err.println("MySQL: " + e.getMessage().lines().findFirst().orElse(""));
            System.exit(1);
        }
    }

    private static void print(ResultSet rows) throws SQLException {
        while (rows.next()) {
            StringJoiner row = new StringJoiner("\t");
            for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                row.add(rows.getString(i));
            }
            System.out.println(row);
        }
    }
}
