package io.contractforge;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileSourceTest {
  private static final List<String> CITIES =
      List.of("{'id':'1','city':'Zürich','note':'a'}", "{'id':'2','city':'Köln, Nord'}");
  private final Table table = new Table();

  static Stream<Arguments> savedCsv() {
    String plain = "id,city,note\n1,Zürich,a\n2,\"Köln, Nord\",\n";
    return Stream.of(
        Arguments.of("\uFEFF\"id\",city,note\r\n1,Zürich,a\r2,\"Köln, Nord\",\"\"", "UTF-8"),
        Arguments.of("id;city;note\n1;Zürich;a\n2;Köln, Nord;\n", "windows-1252"),
        Arguments.of("id\tcity\tnote\n1\tZürich\ta\n2\tKöln, Nord\t\n", "UTF-16"),
        Arguments.of("id, city, note\n1, Zürich, a\n2, \"Köln, Nord\", \n", "UTF-8"),
        Arguments.of("sep=|\nid|city|note\n1|Zürich|a\n2|Köln, Nord|\n", "UTF-16LE"),
        Arguments.of("Cities, as of \"today\nExported by the shop\n\n" + plain + "\n,,\n", "UTF-8"),
        Arguments.of(
            " id , city ,note,,\n1,Zürich,a,,\n id , city ,note,,\n2, \"Köln, Nord\",,,\n",
            "UTF-8"));
  }

  @ParameterizedTest
  @MethodSource("savedCsv")
  void csvAsPeopleSaveItGivesTheCleanFilesRows(String text, String charset) {
    assertThat(table.file("in.csv", text.getBytes(Charset.forName(charset))).preview())
        .isEqualTo(CITIES);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      1,a / 2,b                     # in.csv:1 looks like data
      id,v / 1,"open / 2,b          # in.csv:2 opens a quote
      id,v / 1,"a"b                 # malformed_record: in 1 row
      a;b,c / d;e,f                 # source.options.sep
      name / Doe, Jo / Roe, Al      # may be the header, or a title
      """)
  void csvThatCouldBeMisreadIsRefused(String lines, String message) {
    assertThat(table.csv(lines.split(" / ")).failure()).contains(message);
  }

  @Test
  void bytesThatAreNotTextAreRefusedWithTheirPlace() {
    byte[] damaged = "id,v\n1,é\n2,?\n".getBytes(StandardCharsets.UTF_8);
    damaged[damaged.length - 2] = (byte) 0xE9;

    assertThat(table.file("in.csv", damaged).failure())
        .contains("in.csv:3 holds bytes that are not UTF-8");
    assertThat(table.file("in.csv", new byte[] {'P', 'K', 3, 4, 20, 0, 0, 0}).failure())
        .contains("workbook");
  }

  @Test
  void optionsWinOverDetection() {
    table.source(
        "{type: csv, path: in.csv, options: {header: no, sep: '::', escape: \\, comment: '#', nullValue: NA, skipRows: 1}}");

    assertThat(table.csv("skip", "# me", "a::\"x\\\"y\"::NA").preview())
        .containsExactly("{'_c0':'a','_c1':'x\\'y'}");
  }

  @Test
  void declaredColumnsMatchByNameOrElseByPosition() {
    table.typed("id int, ok boolean");

    assertThat(table.csv("OK,extra,Id", " Yes ,x, 7 ").preview())
        .containsExactly("{'id':7,'ok':true}");
    assertThat(table.dryRun().warnings())
        .anyMatch(warning -> warning.contains("does not declare extra"));
    assertThat(table.csv("8,0").preview()).containsExactly("{'id':8,'ok':false}");
    assertThat(table.csv("id,okay", "1,y").failure()).contains("has no column ok");
  }

  @Test
  void skippedRowsAreCounted() {
    assertThat(table.csv("a,b", "1,2", "", ",", "a,b").dryRun().toMap().get("source").toString())
        .contains("blank_rows_skipped=2", "repeated_headers_skipped=1");
  }

  @Test
  void aTotalsRowGivesAWarning() {
    assertThat(table.csv("city,n", "Oslo,1", "Total,1").dryRun().warnings())
        .singleElement()
        .asString()
        .contains("in.csv:3 looks like a totals row");
  }

  @Test
  void blankAndRepeatedNamesAreNumbered() {
    assertThat(table.csv(",v,V,v_2", "a,b,c,d").preview())
        .containsExactly("{'_c0':'a','v':'b','V_3':'c','v_2':'d'}");
  }

  @Test
  void aColumnsSpellingIsFoundFromAllOfItsValues() {
    table.typed("id int, price double, day date").contract("filter_expression: id = 1");

    assertThat(table.csv("id;price;day", "1;1.234;01/02/2031", "2;7,25;31/12/2031").preview())
        .containsExactly("{'id':1,'price':1234.0,'day':'2031-02-01'}");
    assertThat(table.csv("id;price;day", "1;1.234;2031-01-02", "2;7,25;").preview())
        .containsExactly("{'id':1,'price':1234.0,'day':'2031-01-02'}");
    assertThat(table.csv("id;price;day", "1;1;01/02/2031").failure())
        .contains("'day' is ambiguous", "dateFormat");
    assertThat(table.csv("id;price;day", "1;1,234;").failure())
        .contains("'price' is ambiguous", "locale");
    assertThat(table.csv("id;price;day", "1;1.200;", "2;950;").failure())
        .contains("'price' is ambiguous", "locale");
    assertThat(table.csv("id;price;day", "1;1.200;", "2;9.5;").preview())
        .containsExactly("{'id':1,'price':1.2}");
    assertThat(table.csv("id,price,day", "1,1.200,").preview())
        .containsExactly("{'id':1,'price':1.2}");

    table.source(
        "{type: csv, path: in.csv, schema: 'id int, price double, day date', options: {locale: de-DE, dateFormat: MM/dd/yyyy}}");
    assertThat(table.csv("id;price;day", "1;1,234;01/02/2031").preview())
        .containsExactly("{'id':1,'price':1.234,'day':'2031-01-02'}");
  }

  @Test
  void inferenceKeepsLeadingZerosAndEveryDigit() {
    table
        .source("{type: csv, path: in.csv, options: {inferSchema: true}}")
        .csv("code,n,big,day", "0042,1,123456789012345678901,2031-03-02", "42,2.5,1,");

    assertThat(table.preview())
        .containsExactly(
            "{'code':'0042','n':1.0,'big':123456789012345678901,'day':'2031-03-02'}",
            "{'code':'42','n':2.5,'big':1}");
  }

  @Test
  void aFoldersFilesMatchByNameWithTheirPartitionFolders() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(packed)) {
      gzip.write("hue;fruit\ngreen;lime\n".getBytes(StandardCharsets.UTF_8));
    }
    table
        .source("{type: csv, path: in}")
        .file("in/day=007/a.csv", "fruit,hue\nfig,purple\n")
        .file("in/day=008/b.csv.gz", packed.toByteArray())
        .file("in/~$a.csv", "lock")
        .file("in/.hidden", "x")
        .file("in/old/c.csv", "fruit,hue\nplum,red\n");

    assertThat(table.preview())
        .containsExactly(
            "{'fruit':'fig','hue':'purple','day':'007'}",
            "{'fruit':'lime','hue':'green','day':'008'}");
    assertThat(table.dryRun().warnings())
        .anyMatch(warning -> warning.contains("recursiveFileLookup"));
    assertThat(
            table
                .source(
                    "{type: csv, path: in, read: {file_regex: 'c\\.csv$', file_regex_recursive: true}}")
                .preview())
        .containsExactly("{'fruit':'plum','hue':'red'}");
    assertThat(table.source("{type: csv, path: in}").file("in/notes.txt", "Read me\n").failure())
        .contains("notes.txt shares no column");
    assertThat(
            table
                .file("in/notes.txt", "")
                .file("in/day=008/b.csv.gz", Arrays.copyOf(packed.toByteArray(), 20))
                .failure())
        .contains("Cannot read", "b.csv.gz");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':1}\n\n{'ID':2}\n",
        "[\n\t{'id': 1},\n\t{'id': 2}\n]",
        "\uFEFF{\n 'id': 1\n}\r\n{\n 'id': 2\n}",
        "[{'id':1}][{'id':2}]",
        "{'id':1} {'id':2}"
      })
  void jsonIsReadInEveryLayout(String text) {
    assertThat(table.json(text).preview()).containsExactly("{'id':1}", "{'id':2}");
  }

  @Test
  void jsonNumbersStayExact() {
    table.json(
        "{'id': 8000000000000000001, 'long': 0.12345678901234567890123, 'price': 1.1000000000000001, 'mixed': 1}",
        "{'mixed': {'a': 2.50}}");

    assertThat(table.contract("transform: {cast: {price: 'decimal(20, 16)'}}").preview())
        .containsExactly(
            "{'id':8000000000000000001,'long':'0.12345678901234567890123','price':1.1000000000000001,'mixed':'1'}",
            "{'mixed':'{\\'a\\':2.50}'}");
  }

  @Test
  void aBrokenJsonLineIsMalformedAndABrokenDocumentFailsTheRun() {
    table.contract("on_quality_fail: quarantine");

    assertThat(
            table
                .json("{'id':1}", "{'id':", "{'id':2}", "7", "{'id':3}", "{'id':4,'id':5}")
                .dryRun()
                .rowsQuarantined())
        .isEqualTo(3);
    assertThat(table.json("[", " {'id':1},", " {'id':2}").failure())
        .contains("in.json:3", "not valid JSON");
    assertThat(table.json("[".repeat(300)).failure()).contains("200 levels");
  }

  @Test
  void textGivesARowForEachLine() {
    assertThat(
            table
                .source("{type: text, path: in.txt, raw_column: line}")
                .file("in.txt", "\uFEFFa\r\n\r\nb")
                .preview())
        .containsExactly("{'line':'a'}", "{'line':''}", "{'line':'b'}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void columnarFilesGiveTheColumnsOfThemAll(String format) {
    String folder = table.folder.resolve("in").toString();
    Table.FORGE
        .spark()
        .sql("SELECT 1 AS id, '007' AS day")
        .write()
        .format(format)
        .partitionBy("day")
        .save(folder);
    Table.FORGE
        .spark()
        .sql("SELECT 2 AS id, 'x' AS v, '008' AS day")
        .write()
        .format(format)
        .mode("append")
        .partitionBy("day")
        .save(folder);

    assertThat(table.source("{type: " + format + ", path: in}").preview())
        .containsExactlyInAnyOrder("{'id':1,'day':'007'}", "{'id':2,'v':'x','day':'008'}");
    assertThat(table.source("{type: " + format + ", path: in, schema: id string}").preview())
        .contains("{'id':'1','day':'007'}");
  }

  @Test
  void aDeltaTableIsReadByPathAndNeverAsPlainParquet() {
    Table.FORGE
        .spark()
        .sql("SELECT 1 AS id")
        .write()
        .format("delta")
        .save(table.folder.resolve("in").toString());

    assertThat(
            table
                .source("{type: delta, path: in, options: {versionAsOf: 0}}")
                .contract("use_cache: false")
                .preview())
        .containsExactly("{'id':1}");
    assertThat(table.source("{type: parquet, path: in}").failure()).contains("type: delta");
    assertThat(table.source("{type: delta, path: absent}").failure()).contains("no Delta table at");
  }
}
