package io.contractforge;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XmlAndAvroTest {
  private final Table table = new Table().source("in.xml");

  @Test
  void theRepeatedChildIsTheRowAndOneItemIsStillAList() {
    table.file(
        "in.xml",
        """

        <?xml version="1.0" encoding="utf-16"?>
        <o:orders xmlns:o="urn:o" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
          <o:order id="007"><item>a</item><item><![CDATA[<b>]]></item><sum cur="EUR">1.50</sum></o:order>
          <o:order id="8"><item>c &amp; é</item><sum>2</sum><note xsi:nil="true"/></o:order>
        </o:orders>""");

    assertThat(table.preview())
        .containsExactly(
            "{'_id':'007','item':['a','<b>'],'sum':{'_cur':'EUR','_VALUE':'1.50'}}",
            "{'_id':'8','item':['c & é'],'sum':{'_VALUE':'2'}}");
    assertThat(
            table
                .source(
                    "{type: xml, path: in.xml, read: {schema: '_id int, sum struct<_VALUE: decimal(4,2)>'}}")
                .preview())
        .containsExactly("{'_id':7,'sum':{'_VALUE':1.50}}", "{'_id':8,'sum':{'_VALUE':2.00}}");
  }

  @Test
  void aNamedRowMayLieDeepAndInADeclaredCharset() {
    table.file(
        "in.xml",
        "<?xml version='1.0' encoding='ISO-8859-2'?><x><head/><list><r><n>1</n><c>Łódź</c></r></list></x>"
            .getBytes(Charset.forName("ISO-8859-2")));

    assertThat(
            table
                .source("{type: xml, path: in.xml, options: {rowTag: r, inferSchema: true}}")
                .preview())
        .containsExactly("{'n':1,'c':'Łódź'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      <x><a/><a/><b/><b/></x>                                                    # rowTag'; the file has: a, b
      <x><list><r><n>1</n></r><r><n>2</n></r></list></x>                         # rowTag'; the file has: list, r
      <x><r><n>1</n></r><r><n>2                                                  # in.xml:1:
      <!DOCTYPE x [<!ENTITY e SYSTEM "other.txt">]><x><r><n>&e;</n></r></x>      # entities from a DTD are never read
      """)
  void xmlThatCouldBeMisreadIsRefused(String xml, String message) {
    assertThat(table.file("other.txt", "private").file("in.xml", xml).failure()).contains(message);
  }

  @Test
  void nestingHasALimit() {
    assertThat(table.file("in.xml", "<a>".repeat(300) + "</a>".repeat(300)).failure())
        .contains("200 levels");
    assertThat(table.json("{'a':1}", "{'a':".repeat(300) + "1" + "}".repeat(300)).failure())
        .contains("in.json:2", "200 levels");
  }

  private void avro(String query) {
    Table.FORGE
        .spark()
        .sql(query)
        .write()
        .mode("append")
        .format("avro")
        .save(table.folder.resolve("in").toString());
  }

  @Test
  void avroFilesMatchByNameAndMustBeWholeAndAlike() throws IOException {
    table.source("{type: avro, path: in}");
    avro("SELECT 1 id");
    avro("SELECT 'x' v, 2L id");
    assertThat(table.contract("select_columns: [id, v]").preview())
        .containsExactlyInAnyOrder("{'id':1}", "{'id':2,'v':'x'}");

    avro("SELECT '3' id");
    assertThat(table.failure()).contains("has 'id' as");

    try (Stream<Path> files = Files.list(table.folder.resolve("in"))) {
      byte[] whole =
          Files.readAllBytes(
              files.filter(file -> file.toString().endsWith(".avro")).findFirst().orElseThrow());
      assertThat(
              table
                  .source("cut.avro")
                  .file("cut.avro", Arrays.copyOf(whole, whole.length - 18))
                  .failure())
          .contains("cut.avro: it ends too early");
    }
  }
}
