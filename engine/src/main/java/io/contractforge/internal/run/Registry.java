package io.contractforge.internal.run;

import static java.util.Objects.requireNonNull;

import io.contractforge.contract.SourceCheck;
import io.contractforge.contract.internal.document.Suggestions;
import io.contractforge.contract.internal.field.SqlSyntax;
import io.contractforge.contract.internal.model.Source;
import io.contractforge.contract.internal.parse.Plugins;
import io.contractforge.internal.delta.SparkSqlSyntax;
import io.contractforge.internal.support.RunFailure;
import io.contractforge.spi.QualityRule;
import io.contractforge.spi.SourceResolver;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;

/** The plug-ins of one {@code ContractForge}, by name. */
public final class Registry implements Plugins {
  private final SqlSyntax syntax = new SparkSqlSyntax();
  private final Map<String, SourceResolver> resolvers = new TreeMap<>();
  private final Map<String, QualityRule> rules = new TreeMap<>();

  /** Holds the plug-ins that {@code loader} lists as services, and then the given ones. */
  public Registry(
      ClassLoader loader, List<SourceResolver> ownResolvers, List<QualityRule> ownRules) {
    ServiceLoader.load(SourceResolver.class, loader).forEach(this::add);
    ownResolvers.forEach(this::add);
    ServiceLoader.load(QualityRule.class, loader).forEach(this::add);
    ownRules.forEach(this::add);
  }

  private void add(SourceResolver resolver) {
    resolver.names().forEach(name -> put(resolvers, name, resolver));
  }

  private void add(QualityRule rule) {
    put(rules, rule.type(), rule);
  }

  private static <T> void put(Map<String, T> registered, String name, T plugin) {
    T earlier = registered.putIfAbsent(name.toLowerCase(Locale.ROOT), plugin);
    if (earlier != null) {
      throw new IllegalArgumentException(
          "%s and %s are both registered as '%s'. Give one of them another name."
              .formatted(earlier.getClass().getName(), plugin.getClass().getName(), name));
    }
  }

  @Override
  public SqlSyntax sqlSyntax() {
    return syntax;
  }

  @Override
  public Set<String> connectorNames() {
    return Collections.unmodifiableSet(resolvers.keySet());
  }

  @Override
  public void checkSource(SourceCheck check) {
    requireNonNull(resolvers.get(check.source().connector())).validate(check);
  }

  @Override
  public Set<String> ruleTypes() {
    return Collections.unmodifiableSet(rules.keySet());
  }

  Map<String, QualityRule> rules() {
    return Collections.unmodifiableMap(rules);
  }

  SourceResolver resolver(Source source) {
    SourceResolver resolver = resolvers.get(source.connector());
    if (resolver == null) {
      throw RunFailure.at(
          source.at(),
          RunFailure.Kind.CONTRACT,
          "No connector '%s' is registered. %s A plug-in's jar goes in --jars."
              .formatted(
                  source.connector(), Suggestions.hint(source.connector(), connectorNames())));
    }
    return resolver;
  }
}
