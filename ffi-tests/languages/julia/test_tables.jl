table = Table(:label => [1, 20], :status => ["ok", "pred_empty"], "p99.5" => [1 / 3, NaN])
printed(table, size) = sprint(show, MIME"text/plain"(), table; context = (:limit => true, :displaysize => size))

@test table.label === table[:label] === table["label"] === NamedTuple(table).label
@test table[end].status == "pred_empty" && [row.label for row in table] == [1, 20]
@test table == deepcopy(table) && hash(table) == hash(deepcopy(table))
@test_throws KeyError table.dice
@test table[2:2] == table[table.label .> 1] == filter(row -> row.status != "ok", table)
@test table[:] == table && table[[2, 1]].label == [20, 1] && length(filter(_ -> false, table)) == 0
@test Medvox.role(Medvox.compare([1 2], [1 2], 1)[1:1], :dice) == :score
@test status(() -> Table(:a => [1], :b => [1, 2])) == :shape
@test printed(table, (24, 80)) == """
    Medvox.Table of 2 rows and 3 columns
    label  status         p99.5
        1  ok          0.333333
       20  pred_empty       NaN"""
@test printed(Table(:a => 1:100, :too_wide => 1:100), (10, 9)) == """
    Medvox.Table of 100 rows and 2 columns
      a  too_wide
      1         1
    ...       ...
    100       100"""
@test endswith(printed(Table(:a => [1], :first => ["\e[2J"], :second => [2.0]), (24, 12)), """
    a  first
    1  '\\x1b[2J'

    a  second
    1     2.0""")
@test Medvox.to_csv(Table(:case => ["=1", "a,b"], :hd => [-Inf, 0.1])) == "case,hd\n'=1,-inf\n\"a,b\",0.1\n"

@testset "roles" begin
    labels = UInt8[0 7; 7 7]
    scores, regions = Medvox.compare(labels, labels, 1), Medvox.compare(labels, labels, 1; regions = ["all" => [7]])
    roles = [Medvox.role(scores, name) for name in (:label, :worst_ref_1, :dice, "metric")]
    @test roles == [:key, :index, :score, :setting]
    @test (scores.label, regions.label, Medvox.role(regions, :label)) == ([7], [1], :index)
    @test Medvox.role(table, :label) === nothing
    @test_throws KeyError Medvox.role(table, :dice)
    rebuilt = Table(pairs(NamedTuple(regions))...)
    @test Medvox.aggregate([regions, regions]) == Medvox.aggregate([regions, rebuilt]) == Medvox.aggregate([rebuilt, rebuilt])
    @test Medvox.aggregate(regions).label == [1]
    @test Medvox.aggregate(Table(:label => [7], :status => ["ok"], :centroid_0 => [2.0])).centroid_1 == [3.0]
end
