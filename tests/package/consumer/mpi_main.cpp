#include <yoke/mpi.hpp>
#include <yoke/yoke.hpp>

int main() {
    const yoke::Runtime rt(yoke::mpi::world().devices());
    return rt.array({1, 2, 3}).read()[2] == 3 ? 0 : 1;
}
