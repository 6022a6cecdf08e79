# Model-chosen points and boxes in the open photographs of 'views', for 'afrda label'.
format_version: 1
navigable: [trail, grass]
blocking: [puddle, water, ice, obstacle, tree, person]
photographs:
  humus_BerzeliiPark_060: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_BerzeliiPark_120: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_BerzeliiPark_240: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_BerzeliiPark_300: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Buddha_000: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Buddha_180: {trail: [[[42, 90], [55, 90]]]}
  humus_Buddha_300: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_CNTower2_000: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_CNTower2_060: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_CNTower2_120: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_CNTower2_180: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_CNTower2_240: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_CNTower2_300: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Creek_120: {tree: [[[47, 60]]]}
  humus_Creek_240: {tree: [[[85, 60]]]}
  humus_Creek_300: {tree: [[[15, 60]]]}
  humus_Fatbursparken_000: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Fatbursparken_120: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Fatbursparken_180: {tree: [[[52, 60]]]}
  humus_Fatbursparken_240: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Fatbursparken_300: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_HornstullsStrand2_000: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  humus_HornstullsStrand2_120: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  humus_HornstullsStrand2_240: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  humus_IceLake_000: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  humus_IceLake_120: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  humus_IceLake_240: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  humus_IceRiver_000: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  humus_IceRiver_120: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  humus_IceRiver_240: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  humus_Meadow_000: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Meadow_060: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Meadow_120: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Meadow_180: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Meadow_240: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Meadow_300: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_NiagaraFalls1_000: {grass: [[[20, 62], [50, 62], [80, 62]]]}
  humus_NiagaraFalls1_060: {grass: [[[20, 62], [50, 62], [80, 62]]]}
  humus_NiagaraFalls1_120: {grass: [[[20, 62], [50, 62], [80, 62]]]}
  humus_NiagaraFalls1_240: {tree: [[[85, 50]]]}
  humus_NiagaraFalls1_300: {tree: [[[18, 50]]]}
  humus_NiagaraFalls3_000: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_NiagaraFalls3_060: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_NiagaraFalls3_120: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_NiagaraFalls3_180: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_NiagaraFalls3_240: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_NiagaraFalls3_300: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Park2_000: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Park2_060: {tree: [[[65, 35]]]}
  humus_Park2_120: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Park2_180: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Park_000: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Park_060: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Park_120: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Park_180: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Park_240: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Park_300: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Path_000: {trail: [[[42, 90], [55, 90]]]}
  humus_PondWinter_000: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  humus_PondWinter_180: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  humus_Pond_000: {obstacle: [[[60, 92], [85, 75], [92, 55]]], water: [[[15, 60], [30, 50], [10, 85]]]}
  humus_Pond_060: {obstacle: [[[10, 70], [25, 90]]], water: [[[75, 60], [80, 85]]]}
  humus_Pond_120: {water: [[[20, 60], [50, 50], [40, 85], [85, 55]]]}
  humus_Pond_180: {obstacle: [[[30, 90], [60, 70], [85, 90]]], water: [[[15, 50], [10, 70]]]}
  humus_Pond_240: {obstacle: [[[10, 75], [25, 92]]], water: [[[70, 50], [70, 80]]]}
  humus_Pond_300: {water: [[[20, 60], [50, 50], [40, 85], [85, 55]]]}
  humus_Skansen3_000: {trail: [[[42, 90], [55, 90]]]}
  humus_Skansen3_180: {trail: [[[42, 90], [55, 90]]]}
  humus_Skansen4_000: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Skansen4_060: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Skansen4_120: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Skansen4_180: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Skansen4_240: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Skansen4_300: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Skansen5_000: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Skansen5_060: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Skansen5_120: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Skansen5_180: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Skansen5_240: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Skansen5_300: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  humus_Skansen_000: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Skansen_060: {tree: [[[52, 35]]]}
  humus_Skansen_120: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Skansen_180: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Skansen_240: {trail: [[[30, 93], [60, 93]]]}
  humus_Skansen_300: {tree: [[[36, 35]]]}
  humus_Tantolunden3_120: {puddle: [[4, 53, 34, 100], [40, 62, 63, 89]]}
  humus_Tantolunden3_240: {puddle: [[59, 55, 100, 100]]}
  humus_Tantolunden4_000: {trail: [[[42, 90], [55, 90]]]}
  humus_Tantolunden4_060: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  humus_Tantolunden4_180: {trail: [[[42, 90], [55, 90]]]}
  humus_Vindelalven_000: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  humus_Vindelalven_180: {ice: [[[20, 75], [50, 75], [80, 75]]]}
  polyhaven_forest_slope_000: {grass: [[[45, 85], [70, 90]]]}
  polyhaven_forest_slope_060: {obstacle: [[71, 67, 87, 81], [90, 65, 100, 73], [9, 79, 19, 89]], tree: [[15, 0, 28, 66], [48, 0, 56, 51]], grass: [[[55, 75], [80, 90], [65, 50]]]}
  polyhaven_forest_slope_120: {obstacle: [[9, 67, 23, 83], [25, 59, 33, 67]], tree: [[54, 0, 70, 54]], grass: [[[35, 85], [55, 80], [10, 92]]]}
  polyhaven_furstenstein_000: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  polyhaven_furstenstein_060: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  polyhaven_furstenstein_120: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  polyhaven_furstenstein_180: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  polyhaven_furstenstein_240: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  polyhaven_furstenstein_300: {trail: [[[20, 88], [50, 88], [80, 88]]]}
  polyhaven_hochsal_forest_000: {obstacle: [[58, 38, 74, 53]], grass: [[[20, 85], [50, 85], [80, 85]]]}
  polyhaven_hochsal_forest_060: {obstacle: [[34, 36, 54, 52]], grass: [[[20, 85], [50, 85], [80, 85]]]}
  polyhaven_hochsal_forest_120: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  polyhaven_hochsal_forest_180: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  polyhaven_hochsal_forest_240: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  polyhaven_hochsal_forest_300: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  polyhaven_monks_forest_000: {obstacle: [[75, 55, 87, 65], [85, 67, 100, 82]], trail: [[[42, 90], [55, 90]]]}
  polyhaven_monks_forest_060: {obstacle: [[9, 55, 22, 65], [21, 62, 39, 73]], trail: [[[6, 92], [15, 92]]]}
  polyhaven_monks_forest_180: {obstacle: [[36, 58, 70, 87]], trail: [[[75, 85], [88, 85]]]}
  polyhaven_monks_forest_240: {trail: [[[6, 92], [15, 92]]]}
  polyhaven_mossy_forest_000: {obstacle: [[46, 54, 79, 84], [77, 72, 100, 100], [44, 41, 68, 64], [57, 85, 83, 100], [34, 91, 46, 100], [11, 72, 21, 81]], water: [[[25, 72], [35, 80]]]}
  polyhaven_mossy_forest_060: {obstacle: [[15, 63, 42, 96], [70, 54, 98, 88], [0, 60, 15, 96], [45, 82, 60, 100]]}
  polyhaven_mossy_forest_120: {obstacle: [[5, 53, 33, 85], [34, 58, 65, 87]]}
  polyhaven_mossy_forest_240: {obstacle: [[29, 75, 59, 96], [59, 73, 75, 100], [78, 85, 99, 100], [71, 62, 85, 85], [85, 74, 98, 84], [3, 64, 27, 91]]}
  polyhaven_mossy_forest_300: {obstacle: [[34, 65, 57, 85], [7, 64, 22, 87], [17, 79, 35, 97], [0, 85, 13, 100], [59, 54, 72, 70]], water: [[[80, 85], [70, 75]]]}
  polyhaven_niederwihl_forest_000: {obstacle: [[1, 72, 19, 85], [29, 69, 47, 81]], grass: [[[55, 58], [25, 60]]]}
  polyhaven_niederwihl_forest_060: {obstacle: [[44, 76, 53, 93], [34, 62, 44, 87], [29, 48, 46, 69]], grass: [[[75, 70], [80, 90], [10, 60]]]}
  polyhaven_niederwihl_forest_120: {obstacle: [[46, 75, 69, 100], [59, 69, 80, 88], [34, 70, 45, 97], [42, 58, 57, 71], [85, 52, 100, 66], [46, 32, 70, 52]], grass: [[[15, 70], [15, 90], [35, 60]]]}
  polyhaven_niederwihl_forest_180: {obstacle: [[0, 72, 17, 99], [30, 62, 42, 79], [47, 58, 64, 74], [18, 47, 84, 61], [79, 49, 100, 81]], grass: [[[40, 85], [60, 88]]]}
  polyhaven_niederwihl_forest_240: {obstacle: [[14, 46, 49, 74], [72, 50, 100, 68], [0, 54, 17, 70]], grass: [[[65, 75], [80, 88]]]}
  polyhaven_quadrangle_sunny_000: {trail: [[[42, 90], [55, 90]]]}
  polyhaven_quadrangle_sunny_060: {grass: [[[20, 85], [50, 85], [80, 85]]]}
  polyhaven_quadrangle_sunny_120: {grass: [[[20, 62], [50, 62], [80, 62]]]}
  polyhaven_quadrangle_sunny_180: {trail: [[[42, 90], [55, 90]]]}
  polyhaven_quadrangle_sunny_240: {grass: [[[20, 62], [50, 62], [80, 62]]]}
  polyhaven_quadrangle_sunny_300: {grass: [[[20, 62], [50, 62], [80, 62]]]}
  polyhaven_sunset_forest_000: {trail: [[[30, 93], [60, 93]]]}
  polyhaven_sunset_forest_060: {trail: [[[42, 90], [55, 90]]]}
  polyhaven_sunset_forest_120: {trail: [[[30, 93], [60, 93]]]}
  polyhaven_sunset_forest_180: {trail: [[[30, 93], [60, 93]]], tree: [[[80, 30]]]}
  polyhaven_sunset_forest_240: {trail: [[[42, 90], [55, 90]]]}
  polyhaven_sunset_forest_300: {trail: [[[6, 92], [15, 92]]]}
  polyhaven_woods_000: {grass: [[[20, 85], [50, 85], [80, 85]]], tree: [[[48, 30]]]}
  polyhaven_woods_060: {grass: [[[20, 85], [50, 85], [80, 85]]], tree: [[[15, 30]]]}
  polyhaven_woods_120: {tree: [[55, 0, 69, 45]], puddle: [[45, 50, 100, 70]], grass: [[[20, 85], [50, 85], [80, 85]]]}
  polyhaven_woods_180: {puddle: [[0, 48, 60, 70]], grass: [[[20, 85], [50, 85], [80, 85]]]}
  polyhaven_woods_240: {grass: [[[15, 90], [85, 90]]], tree: [[[48, 40], [50, 70]]]}
  polyhaven_woods_300: {grass: [[[20, 85], [50, 85], [80, 85]]]}
