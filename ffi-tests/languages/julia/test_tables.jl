table = Table(:label => [1, 20], :status => ["ok", "pred_empty"], "p99.5" => [1 / 3, NaN])
printed(table, size) = sprint(show, MIME"text/plain"(), table; context = (:limit => true, :displaysize => size))

@test table.label === table[:label] === table["label"] === NamedTuple(table).label
@test table[end].status == "pred_empty" && [row.label for row in table] == [1, 20]
@test table == deepcopy(table) && hash(table) == hash(deepcopy(table))
@test_throws KeyError table.dice
@test status(() -> Table(:a => [1], :b => [1, 2])) == :shape
@test printed(table, (24, 80)) == """
    Medvox.Table of 2 rows and 3 columns
    label  status         p99.5
        1  ok          0.333333
       20  pred_empty       NaN"""
@test printed(Table(:a => 1:100, :too_wide => 1:100), (10, 9)) == """
    Medvox.Table of 100 rows and 2 columns
      a
      1
      ⋮
    100
    and too_wide"""
