// Assembles the stiffness matrix of a rod whose elements are spread over the ranks of mpirun, on the CPU.
#include <sprocket/mpi.h>
#include <sprocket/sprocket.hpp>

#include <iostream>
#include <vector>

namespace {

constexpr std::int64_t own_rows = 4;

void assemble_rod()
{
    sprocket_group world{};
    sprocket::check(sprocket_group_from_mpi(MPI_COMM_WORLD, &world));
    const std::int64_t nodes = own_rows * world.size;

    // A rank's last element also touches the first row of the next rank.
    std::vector<std::int64_t> rows;
    std::vector<std::int64_t> columns;
    std::vector<double> parts;
    for (std::int64_t left = own_rows * world.rank; left < std::min(own_rows * (world.rank + 1), nodes - 1); ++left) {
        rows.insert(rows.end(), {left, left, left + 1, left + 1});
        columns.insert(columns.end(), {left, left + 1, left, left + 1});
        parts.insert(parts.end(), {1, -1, -1, 1});
    }
    const auto size = static_cast<std::int64_t>(parts.size());

    const sprocket::context context = sprocket::context::on_cpu();
    const auto source = sprocket::coo(nodes, nodes, size, rows.data(), columns.data(), parts.data());
    auto target = sprocket::csr<double>(own_rows, nodes);
    sprocket_exchange* exchange = nullptr;
    sprocket::check(
        sprocket_exchange_create(context.get(), &world, &source, nullptr, &target, &exchange, &target.entries));

    std::vector<int> offsets(own_rows + 1);
    std::vector<int> indices(target.entries);
    std::vector<double> values(target.entries);
    target = sprocket::csr(own_rows, nodes, target.entries, offsets.data(), indices.data(), values.data());
    sprocket::check(sprocket_exchange_fill(exchange, &target));
    sprocket_exchange_destroy(exchange);

    if (world.rank == 1) {
        std::cout << "row " << own_rows << ": " << values[0] << ' ' << values[1] << ' ' << values[2] << '\n';
    }
}

} // namespace

int main(int argc, char** argv)
{
    MPI_Init(&argc, &argv);
    int result = 0;
    try {
        assemble_rod();
    } catch (const std::exception& failure) {
        std::cerr << failure.what() << '\n';
        result = 1;
    }
    MPI_Finalize();
    return result;
}
